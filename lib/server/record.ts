import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CrewLoopError, unlessMissing } from "../base/errors.ts";
import { stateFolder } from "../base/state.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { PRIVATE_FILE } from "../guard/store.ts";

const FILE = "server.json";
const VERSION = 2;

/** The token is for the user's commands and programs, and outlives the server. */
export interface ServerRecord {
  token: string;
  /** Both are there while it runs, and after a crash. */
  port?: number;
  pid?: number;
  /** Version 1 gave this token to browsers, so the next server must not take it over. */
  isExposed?: true;
}

export function readRecord(): ServerRecord | undefined {
  const path = join(stateFolder(), FILE);
  const text = unlessMissing(() => readFileSync(path, "utf8"));
  if (text === undefined) return undefined;
  try {
    const { version, token, port, pid } = JSON.parse(text.trim());
    if ([1, VERSION].includes(version) && typeof token === "string" && /^[\w-]{43}$/.test(token))
      return { token, port, pid, ...(version === 1 && { isExposed: true }) };
  } catch {
    // Reported below, like a wrong version.
  }
  throw new CrewLoopError(
    `${path} is damaged, or from a newer CrewLoop.`,
    "Delete it, then run `crewloop dashboard` again.",
  );
}

export function writeRecord(record: ServerRecord): void {
  const text = `${JSON.stringify({ version: VERSION, ...record })}\n`;
  writeFileAtomic(join(stateFolder({ create: true }), FILE), text, PRIVATE_FILE);
}
