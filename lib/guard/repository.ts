// Which work tree a folder belongs to, told from `.git` alone, since starting git costs more than a whole hook call.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { unlessSystemError } from "../base/errors.ts";
import { projectAround, resolveLinks } from "../base/locations.ts";
import { isInside } from "../base/paths.ts";

/** A path that cannot be followed, such as one below a file, is judged as it is written. */
export function realPath(path: string): string {
  return unlessSystemError(() => resolveLinks(path)) ?? path;
}

/** The git folder that all work trees of a repository share. */
function sharedGitFolder(root: string): string {
  const link = unlessSystemError(() => readFileSync(join(root, ".git"), "utf8"));
  const folder = resolve(root, link?.replace(/^gitdir:/, "").trim() ?? ".git");
  return realPath(folder.replace(/[\\/]worktrees[\\/][^\\/]+$/, ""));
}

export function isSameRepository(root: string, other: string): boolean {
  return sharedGitFolder(root) === sharedGitFolder(other);
}

/** The project's root, or that of another of its work trees if the folder is in one. */
export function workTreeAt(project: string, folder: string | undefined): string {
  const root = folder === undefined ? project : projectAround(realPath(folder));
  return root !== project && isSameRepository(root, project) ? root : project;
}

/** A missing folder counts only if the call may create it: after a failed `cd`, git runs where the shell already is. */
export function isOutsideProject(project: string, folder: string | undefined, mayBeNew: boolean): boolean {
  if (folder === undefined || folder.includes("*") || !(mayBeNew || existsSync(folder))) return false;
  return !isInside(project, realPath(folder)) && workTreeAt(project, folder) === project;
}
