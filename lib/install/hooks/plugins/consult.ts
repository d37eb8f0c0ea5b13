import { createRequire } from "node:module";
import type { AgentId } from "../../../agents/agent.ts";
import type { handle } from "../../../guard/handle.ts";
import { entryPath } from "../entry.ts";

/**
 * Tells the entry point of an event, and gives its reason if it refuses the call.
 * These agents deny a call whose plugin throws, so without CrewLoop, or with a damaged one, it says nothing.
 */
export function consult(agent: AgentId, event: string, payload: () => object): string | undefined {
  try {
    const entry: { handle: typeof handle } = createRequire(entryPath())(entryPath());
    return entry.handle(agent, event, payload()).deny;
  } catch {
    return undefined;
  }
}
