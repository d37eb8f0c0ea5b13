// What `doctor` needs to know: whether the hooks fire, and what went wrong inside them.

import {
  accessSync,
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  readFileSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import type { AgentId } from "../agents/agent.ts";
import { isCrewLoopError, systemCode, unlessMissing } from "../base/errors.ts";
import { parseJsonObject } from "../base/json.ts";
import { ancestors } from "../base/paths.ts";
import { masked } from "./privacy.ts";
import { ACTIVITY_FOLDERS, createFolder, dayFile, filesIn, folderPath, PRIVATE_FILE } from "./store.ts";

const VERSION = 1;

/** Something that went wrong in our own hook. The agent was let through. */
export interface Fault {
  time: number;
  /** As the hook was started with, so possibly no agent's id. */
  agent: string;
  message: string;
}

/** The mark is an empty file, whose time is all that it says. */
export function markFired(agent: AgentId, event: string): void {
  closeSync(openSync(join(createFolder("fired"), `${agent}.${event}`), "w", PRIVATE_FILE.mode));
}

/** When each of an agent's hooks last fired, by event name. Empty if none ever has. */
export function lastFired(agent: AgentId): Record<string, number> {
  const marks = filesIn("fired").filter((name) => name.startsWith(`${agent}.`));
  return Object.fromEntries(
    marks.map((name) => [name.slice(agent.length + 1), statSync(join(folderPath("fired"), name)).mtimeMs]),
  );
}

/** The result of `work`, or nothing if it fails, which is recorded as a fault. */
export function attempt<Result>(agent: string, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    recordFault(agent, error);
    return undefined;
  }
}

/** Never throws. */
export function recordFault(agent: string, error: unknown): void {
  // The JSON parser's message quotes its input, which may be a prompt.
  const cause =
    error instanceof SyntaxError
      ? "A payload was not valid JSON."
      : error instanceof Error
        ? error.message
        : String(error);
  const message = masked(isCrewLoopError(error) ? `${cause} ${error.help}` : cause);
  try {
    const line = JSON.stringify({ version: VERSION, time: Date.now(), agent, message });
    appendFileSync(join(createFolder("faults"), dayFile()), `${line}\n`, PRIVATE_FILE);
  } catch {
    // `recentFaults` finds for itself that nothing can be written.
  }
}

/** The faults that have not expired, oldest first. A state folder that cannot be written counts as one. */
export function recentFaults(): Fault[] {
  const blocked = ACTIVITY_FOLDERS.map(folderPath).find((folder) => !isWritable(folder));
  if (blocked)
    return [
      {
        time: Date.now(),
        agent: "all",
        message: `${blocked} cannot be written, so the hooks cannot guard or log.`,
      },
    ];
  return filesIn("faults")
    .flatMap(
      (name) => unlessMissing(() => readFileSync(join(folderPath("faults"), name), "utf8").split("\n")) ?? [],
    )
    .flatMap((line) => {
      const { version, ...fault } = parseJsonObject(line) ?? {};
      return version === VERSION ? (fault as unknown as Fault) : [];
    });
}

function isWritable(folder: string): boolean {
  const nearest = [...ancestors(folder)].find((path) => existsSync(path)) ?? folder;
  try {
    accessSync(nearest, constants.W_OK);
    return statSync(nearest).isDirectory();
  } catch (error) {
    if (systemCode(error)) return false;
    throw error;
  }
}
