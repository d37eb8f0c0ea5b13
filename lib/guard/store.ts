import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../base/errors.ts";
import { stateFolder } from "../base/state.ts";

/** Logs, guard state and faults are deleted this long after they were last written. */
export const KEPT_DAYS = 14;
export const PRIVATE_FILE = { mode: 0o600 } as const;

const EXPIRING = ["log", "conversations", "evidence", "locks", "faults"] as const;
export const ACTIVITY_FOLDERS = [...EXPIRING, "fired"] as const;
export type ActivityFolder = (typeof ACTIVITY_FOLDERS)[number];

/** Where the hooks keep one kind of file. */
export function folderPath(kind: ActivityFolder): string {
  return join(stateFolder(), "activity", kind);
}

export function createFolder(kind: ActivityFolder): string {
  const folder = folderPath(kind);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export const DAY_EXTENSION = ".jsonl";

/** The name of today's file of JSON lines. */
export function dayFile(): string {
  return new Date().toISOString().slice(0, 10) + DAY_EXTENSION;
}

export function filesIn(kind: ActivityFolder): string[] {
  return unlessMissing(() => readdirSync(folderPath(kind)).sort()) ?? [];
}

export function expireOldFiles(): void {
  const oldest = Date.now() - KEPT_DAYS * 24 * 60 * 60 * 1000;
  for (const kind of EXPIRING) {
    for (const name of filesIn(kind)) {
      const path = join(folderPath(kind), name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats && stats.mtimeMs < oldest) rmSync(path, { force: true });
    }
  }
}
