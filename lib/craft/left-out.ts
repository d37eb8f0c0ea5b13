// Ways in which an agent's folder differs from the commit that is made of it.
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { list } from "../base/words.ts";
import type { Change } from "./git.ts";

const MAX_SHOWN = 40;

const statsOf = (dir: string, path: string) => lstatSync(join(dir, path), { throwIfNoEntry: false });
const written = (changes: readonly Change[]): string[] =>
  changes.filter(({ isDeleted }) => !isDeleted).map(({ path }) => path);

/** Empty if nothing was left out. */
export function describeLeftOut(paths: readonly string[] = []): string {
  if (paths.length === 0) return "";
  const more = paths.length > MAX_SHOWN ? ["more"] : [];
  return [
    `Left out of the commit, and so not seen by the gates: ${list([...paths.slice(0, MAX_SHOWN), ...more])}.`,
    "Git does not commit ignored files, empty folders, or anything inside a submodule or a folder that `setup` made.",
    "If the work needs one of these, move it or add a `!` rule to .gitignore. `git add --force` has no effect here.",
    "A new file that is named like a secret, such as `.env`, is never committed. Write a sample such as `.env.example`.",
  ].join("\n");
}

/** The files whose bytes in the agent's folder are not those that git checks out. */
export function convertedFiles(changes: readonly Change[], dir: string, checkout: string): string[] {
  return written(changes).filter(
    (path) =>
      [dir, checkout].every((folder) => statsOf(folder, path)?.isFile()) &&
      !readFileSync(join(dir, path)).equals(readFileSync(join(checkout, path))),
  );
}

/** The links that point into the agent's folder by its full path, and so lead nowhere once the run is over. */
export function linksIntoWorktree(changes: readonly Change[], dir: string): string[] {
  return written(changes).filter((path) => {
    const target = statsOf(dir, path)?.isSymbolicLink() ? readlinkSync(join(dir, path)) : "";
    return isAbsolute(target) && target.startsWith(dir);
  });
}
