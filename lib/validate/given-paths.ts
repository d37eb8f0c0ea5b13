import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { unlessSystemError } from "../base/errors.ts";
import { queryGit } from "../base/git.ts";
import { ancestors, isInside } from "../base/paths.ts";
import { APPEND_FILE } from "../crew/extend/combine.ts";
import { CONTRACT_FILE } from "../crew/load.ts";
import { CREW_FILE, SKILL_FILE, skillOwning } from "../skill/discover.ts";
import { Disk, followLink } from "../skill/disk.ts";
import { manifestRootOf } from "../skill/plugin/find.ts";

export function isOnDisk(path: string): boolean {
  return unlessSystemError(() => lstatSync(path)) !== undefined;
}

/**
 * What to load for a list of paths such as git prints. A deleted file is replaced by the skill, plugin or crew that
 * it was in, and a file that belongs to none is dropped. `missing` has the dropped ones that do not exist.
 */
export function resolveGivenPaths(named: readonly string[]): { paths: string[]; missing: string[] } {
  const disk = new Disk();
  const given = named.map((path) => crewChangedBy(path) ?? path);
  const targets = given.map((path) => targetOf(path, disk));
  const isList = (): boolean => (given.length > 1 && given.some(isOnDisk)) || given.some(isKnownToGit);
  // Anything else is a typing mistake, which loading reports.
  if (targets.every((target, index) => target === given[index]) || !isList())
    return { paths: [...given], missing: [] };
  return {
    paths: [...new Set(targets.filter((target) => target !== undefined))],
    missing: given.filter((path, index) => !targets[index] && !isOnDisk(path)),
  };
}

/** A folder that only changes a skill of the base has no SKILL.md, so it and its files stand for their crew. */
function crewChangedBy(path: string): string | undefined {
  const folder = followLink(path) === "file" ? dirname(path) : path;
  const crewFile = join(folder, "../..", CREW_FILE);
  const has = (name: string): boolean => existsSync(join(folder, name));
  const isChange = !has(SKILL_FILE) && [APPEND_FILE, CONTRACT_FILE].some(has);
  return isChange && existsSync(crewFile) ? crewFile : undefined;
}

/** What to load for one path, if anything. */
export function targetOf(path: string, disk: Disk): string | undefined {
  const exists = isOnDisk(path);
  if (exists && followLink(path) !== "file") return path;
  const skill = skillOwning(path, disk);
  const root = manifestRootOf(dirname(path), disk);
  if (exists && (skill || root)) return path;
  if (skill && !(root && isInside(skill.folder, root))) return join(skill.folder, skill.name);
  const crewFiles = [...ancestors(path)].map((folder) => join(folder, CREW_FILE));
  const isInCrew = (file: string): boolean =>
    [dirname(file), join(file, "../../skills")].some((folder) => isInside(folder, path)) && existsSync(file);
  return root ?? crewFiles.find(isInCrew);
}

/** Whether the path is in the index, or was in any commit. */
function isKnownToGit(path: string): boolean {
  const cwd = [...ancestors(dirname(path))].find((folder) => followLink(folder) === "folder") ?? path;
  const prints = (...args: string[]): boolean =>
    Boolean(queryGit(["--literal-pathspecs", ...args, "--", path], { cwd }).stdout);
  return prints("ls-files") || prints("rev-list", "--all", "--max-count=1");
}
