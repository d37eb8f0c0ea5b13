import { writeSync } from "node:fs";
import { agents } from "../agents/registry.ts";
import { handle } from "./handle.ts";
import { attempt } from "./health.ts";
import { eventNameOf, meaningOf } from "./payload.ts";
import { readPayload } from "./stdin.ts";

export { handle };

/** Answers the payload on stdin and exits. Some agents deny a call whose hook fails, so it always succeeds. */
export function answer(agentId: string = "", eventName?: string): never {
  attempt(agentId, () => {
    const payload = attempt(agentId, () => payloadFor(agentId));
    const { deny } = payload === undefined ? {} : handle(agentId, eventName, payload);
    const agent = agents.find(({ id }) => id === agentId);
    if (!agent) return;
    const meaning = meaningOf(agent, eventName ?? eventNameOf(payload) ?? "") ?? "call";
    const reply = deny ? (agent.hookProtocol.deny?.(deny) ?? { deny }) : agent.hookProtocol.pass?.[meaning];
    if (reply) writeSync(1, `${JSON.stringify(reply)}\n`);
  });
  process.exit(0);
}

function payloadFor(agentId: string): unknown {
  try {
    return readPayload();
  } catch (error) {
    // Cursor's CLI gives no payload to a project's hooks for Claude Code. Its own hooks see the event.
    const isBorrowed = agents.some(
      ({ hookProtocol: { borrows, variable } }) =>
        borrows?.from === agentId && variable && process.env[variable],
    );
    if (!isBorrowed) throw error;
    return undefined;
  }
}
