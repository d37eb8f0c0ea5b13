import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../base/errors.ts";
import { stateFolder } from "../base/state.ts";

/** Logs, guard state and faults are deleted this long after they were last written. */
export const KEPT_DAYS = 14;
export const PRIVATE_FILE = { mode: 0o600 } as const;

const EXPIRING = ["log", "conversations", "locks", "faults"] as const;
export const SHELVES = [...EXPIRING, "fired"] as const;
export type Shelf = (typeof SHELVES)[number];

/** Where the hooks keep one kind of file. */
export function shelfPath(shelf: Shelf): string {
  return join(stateFolder(), "activity", shelf);
}

export function createShelf(shelf: Shelf): string {
  const folder = shelfPath(shelf);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export const DAY_EXTENSION = ".jsonl";

/** The name of today's file of JSON lines. */
export function dayFile(): string {
  return new Date().toISOString().slice(0, 10) + DAY_EXTENSION;
}

export function filesOn(shelf: Shelf): string[] {
  return unlessMissing(() => readdirSync(shelfPath(shelf)).sort()) ?? [];
}

export function expireOldFiles(): void {
  const oldest = Date.now() - KEPT_DAYS * 24 * 60 * 60 * 1000;
  for (const shelf of EXPIRING) {
    for (const name of filesOn(shelf)) {
      const path = join(shelfPath(shelf), name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats && stats.mtimeMs < oldest) rmSync(path, { force: true });
    }
  }
}
