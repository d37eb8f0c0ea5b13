// Keeps a conversation's watches, from the start of a tool call to its result.

import type { InstalledCrew } from "../../crew/installed.ts";
import type { RoleState } from "../active-role.ts";
import type { Conversation } from "../conversation.ts";
import type { Signal } from "../payload.ts";
import { callKey } from "../repeats.ts";
import type { Effects } from "../shell/script.ts";
import { finishWatch, startWatches } from "./watch.ts";

const MAX_WATCHES = 32;

export function beforeCall(
  conversation: Conversation,
  signal: Signal,
  state: RoleState,
  effects: Effects,
  crews: InstalledCrew[],
): void {
  const { tool, cwd, subagent } = signal;
  const crew = crews.find(({ crew }) => crew.name === state.crew)?.crew;
  if (!crew || tool.kind === "read" || tool.kind === "skill") return;
  const started = startWatches(crew, state, cwd, tool.input, effects).map((watch) => ({
    call: callKey(signal),
    subagent,
    watch,
  }));
  if (started.length > 0)
    conversation.watches = [...(conversation.watches ?? []), ...started].slice(-MAX_WATCHES);
}

/** Notes what running calls have written, and says whether that was a verdict. The next call stands in for a lost result. */
export function afterCalls(
  conversation: Conversation,
  signal: Signal,
  readCrews: () => InstalledCrew[],
): boolean {
  const { meaning, subagent } = signal;
  let hasVerdict = false;
  conversation.watches = conversation.watches?.filter(({ call, watch, ...owner }) => {
    if (owner.subagent !== subagent) return true;
    // A call that is still open when the turn ends was turned down.
    if (meaning !== "call" && meaning !== "result") return false;
    const isOver = meaning === "result" && call === callKey(signal);
    if (meaning === "result" && !isOver) return true;
    const crew = readCrews().find(({ crew }) => crew.name === watch.crew)?.crew;
    const isWritten = crew !== undefined && finishWatch(crew, watch);
    hasVerdict ||= isWritten;
    return !isWritten && !isOver;
  });
  return hasVerdict;
}
