import { once } from "node:events";
import { renameSync, rmSync } from "node:fs";
import { CrewLoopError } from "../base/errors.ts";
import type { Move } from "./journal.ts";
import { installLock } from "./lock.ts";

const RENAMER = `
const fs = require("node:fs");
const { claim, renames } = JSON.parse(fs.readFileSync(0, "utf8"));
try {
  for (const [from, to] of renames) fs.renameSync(from, to);
} catch (error) {
  fs.writeSync(1, error.message);
  process.exitCode = 1;
} finally {
  fs.rmSync(claim);
}`;

/**
 * Node cannot exchange two folders, and between the two renames that replace one there is no skill.
 * So those are made by a process of their own, which finishes even if this one is killed.
 */
export async function makeMoves(moves: readonly Move[]): Promise<void> {
  const renames: [from: string, to: string][] = [];
  for (const { path, aside, staged } of moves) {
    if (aside) renames.push([path, aside]);
    if (staged) renames.push([staged, path]);
  }
  if (moves.some(({ aside, staged }) => aside && staged)) return renameDetached(renames);
  for (const [from, to] of renames) renameSync(from, to);
}

async function renameDetached(renames: readonly [string, string][]): Promise<void> {
  const [{ spawn }, { text }] = await Promise.all([
    import("node:child_process"),
    import("node:stream/consumers"),
  ]);
  const child = spawn(process.execPath, ["--input-type=commonjs", "--eval", RENAMER], {
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  await once(child, "spawn");
  // It holds the lock too, so that the next run waits for it.
  const lock = installLock();
  lock.claim(child.pid);
  const claim = lock.pathOf(child.pid as number);
  // A broken pipe means that it ended early, which its status reports.
  child.stdin.on("error", () => {}).end(JSON.stringify({ claim, renames }));
  const [errorOutput, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  rmSync(claim, { force: true });
  if (status === 0) return;
  throw new CrewLoopError(
    `A skill could not be moved into place: ${errorOutput || "the process doing it was stopped"}.`,
    "Each skill is complete, in its old or its new version. Run the command again.",
  );
}
