// What the hooks remember of one conversation: a small file, changed under a lock since tool calls run in parallel.

import { closeSync, lstatSync, openSync, readFileSync, rmSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { AgentId } from "../agents/agent.ts";
import { CrewLoopError, systemCode } from "../base/errors.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import type { Standing } from "./active-role.ts";
import { fingerprint } from "./fingerprint.ts";
import { recordFault } from "./health.ts";
import { pause } from "./pause.ts";
import type { OpenCall, Seen } from "./repeats.ts";
import { createShelf, PRIVATE_FILE, shelfPath, unlessMissing } from "./store.ts";

const VERSION = 1;
/** A lock is held for milliseconds. One this old was left by a hook that was killed. */
const STALE_LOCK_MS = 2000;
const LOCK_RETRY_MS = 3;

export interface Conversation {
  cwd: string;
  standing?: Standing;
  /** In the order in which they began. */
  subagents: { id: string; standing?: Standing }[];
  /** The agent's own hooks have fired, so those that it borrows add nothing. */
  hasOwnHooks?: boolean;
  lastPromptId?: string;
  recent: Seen[];
  open: OpenCall[];
}

function fileName(agent: AgentId, id: string): string {
  return `${agent}-${/^[\w-]{1,100}$/.test(id) ? id : fingerprint(id)}.json`;
}

/** Damaged state is reported and forgotten, which leaves no role active. */
export function readConversation(agent: AgentId, id: string): Conversation | undefined {
  const path = join(shelfPath("conversations"), fileName(agent, id));
  const text = unlessMissing(() => readFileSync(path, "utf8"));
  if (text === undefined) return undefined;
  try {
    const { version, ...stored } = JSON.parse(text);
    if (version === VERSION && isWhole(stored)) return stored;
  } catch {
    // Reported below, like a wrong version.
  }
  recordFault(
    agent,
    new CrewLoopError(`${path} was damaged.`, "Its conversation goes on with no role active."),
  );
  return undefined;
}

function isWhole({ standing, subagents, recent, open }: Conversation): boolean {
  const standings = [standing, ...subagents.map((subagent) => subagent.standing)];
  return (
    Array.isArray(recent) &&
    Array.isArray(open) &&
    standings.every((one) => !one || Array.isArray(one.run.facts))
  );
}

/** Lets `change` alter a conversation while no other process can, and stores it. */
export function updateConversation<Result>(
  agent: AgentId,
  id: string,
  cwd: string,
  change: (conversation: Conversation) => Result,
): Result {
  const path = join(createShelf("conversations"), fileName(agent, id));
  const lock = `${path}.lock`;
  takeLock(lock);
  try {
    const conversation = readConversation(agent, id) ?? { cwd, subagents: [], recent: [], open: [] };
    const result = change(conversation);
    writeFileAtomic(path, JSON.stringify({ version: VERSION, ...conversation }), PRIVATE_FILE);
    return result;
  } finally {
    unlessMissing(() => unlinkSync(lock));
  }
}

function takeLock(path: string): void {
  for (;;) {
    try {
      closeSync(openSync(path, "wx", PRIVATE_FILE.mode));
      return;
    } catch (error) {
      if (systemCode(error) !== "EEXIST") throw error;
    }
    const held = lstatSync(path, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_LOCK_MS) rmSync(path, { force: true });
    else pause(LOCK_RETRY_MS);
  }
}
