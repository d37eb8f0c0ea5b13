import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { systemCode, unlessSystemError } from "./errors.ts";
import { isAlive } from "./processes.ts";

const DRAFT = /^(.+)\.(\d+)\.tmp$/;

export interface WriteOptions {
  /** The permissions of a new file. */
  mode?: number;
  /** `false` for output that can be made again, which need not wait for the disk. */
  flush?: boolean;
}

/**
 * Replaces a file in one step, so a crash or a power cut leaves the old bytes or the new.
 * Keeps its permissions, its owner, and any symlink or hard link to it.
 */
export function writeFileAtomic(
  path: string,
  content: string | Uint8Array,
  { mode, flush = true }: WriteOptions = {},
): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    const canReplace = withFile(draft, "w", existing?.mode ?? mode, (file) => {
      if (existing && !(existing.nlink === 1 && copyOwnerAndMode(existing, file))) return false;
      writeFileSync(file, content);
      if (flush) fsyncSync(file);
      return true;
    });
    if (canReplace) renameSync(draft, target);
    else overwrite(target, Buffer.from(content));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Whether this is the name of a file that an interrupted `writeFileAtomic` left behind. */
export function isDraft(name: string): boolean {
  return /.\.\d+\.(?:old\.)?tmp$/.test(name);
}

/** Removes the drafts of a file that killed processes left beside it. */
export function removeDrafts(path: string): void {
  const target = statSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : path;
  for (const name of readdirSync(dirname(target))) {
    const [, original, pid] = DRAFT.exec(name) ?? [];
    if (original === basename(target) && !isAlive(Number(pid)))
      rmSync(join(dirname(target), name), { force: true });
  }
}

export function removeIfEmpty(folder: string): void {
  unlessSystemError(() => rmdirSync(folder));
}

/** Waits until a file that is already written has reached the disk. */
export function flushFile(path: string): void {
  // Windows flushes only through a handle that may write. Elsewhere, that would exclude read-only files.
  withFile(path, process.platform === "win32" ? "r+" : "r", undefined, fsyncSync);
}

/** False where only root could give the file to that owner. */
function copyOwnerAndMode({ uid, gid, mode }: Stats, file: number): boolean {
  const own = fstatSync(file);
  try {
    if (own.uid !== uid || own.gid !== gid) fchownSync(file, uid, gid);
  } catch (error) {
    if (!systemCode(error)) throw error;
    return false;
  }
  fchmodSync(file, mode);
  return true;
}

/** A rename cannot keep hard links or another user's ownership. The old bytes stay beside the file until the new are safe. */
function overwrite(path: string, content: Buffer): void {
  const backup = `${path}.${process.pid}.old.tmp`;
  withFile(path, "r+", undefined, (file) => {
    writeFileSync(backup, readFileSync(path), { mode: fstatSync(file).mode, flush: true });
    writeFileSync(file, content);
    ftruncateSync(file, content.length);
    fsyncSync(file);
  });
  rmSync(backup);
}

function withFile<T>(path: string, flags: string, mode: number | undefined, use: (file: number) => T): T {
  const file = openSync(path, flags, mode);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}
