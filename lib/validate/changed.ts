import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse, relative, resolve } from "node:path";
import { CrewLoopError, isCrewLoopError } from "../base/errors.ts";
import { mergeBase, writeSnapshot } from "../base/git-snapshot.ts";
import { groupBy } from "../base/group-by.ts";
import { ancestors, isInside } from "../base/paths.ts";
import { loadCollection } from "../skill/collection.ts";
import { Disk } from "../skill/disk.ts";
import { type Result, runRules, type Settings } from "./engine.ts";
import { isOnDisk, targetOf } from "./given-paths.ts";
import { findRenames } from "./renames.ts";

type Exclude = ((path: string) => boolean) | undefined;

/**
 * Gives a filter that keeps the results which are new since the current branch left `ref`. It checks the same paths
 * in that commit, with today's settings, so a finding is new whichever file's change caused it.
 */
export function newSince(
  ref: string,
  paths: readonly string[],
  settings: Settings,
  exclude: Exclude,
): (results: readonly Result[]) => Result[] {
  const top = repositoryOf(paths.length > 0 ? paths : [settings.cwd]);
  const commit = mergeBase(top, ref);
  let before: Result[] | undefined;
  return (results) => {
    if (!commit || results.length === 0) return [...results];
    before ??= resultsAt(top, commit, paths, settings, exclude);
    return subtract(results, before, renamesBetween(results, before, settings.cwd));
  };
}

/** The innermost repository that contains all the paths. */
function repositoryOf(paths: readonly string[]): string {
  const top = [...ancestors(paths[0] as string)].find(
    (folder) => existsSync(join(folder, ".git")) && paths.every((path) => isInside(folder, path)),
  );
  if (top) return top;
  const subject = paths.length === 1 ? `${paths[0]} is not in a` : "the paths are not in one";
  throw new CrewLoopError(`--changed needs git, but ${subject} repository.`, "Run it without --changed.");
}

function resultsAt(
  top: string,
  commit: string,
  paths: readonly string[],
  settings: Settings,
  exclude: Exclude,
): Result[] {
  const temp = realpathSync.native(mkdtempSync(join(tmpdir(), "crewloop-base-")));
  // The copy keeps the whole path, so that folder names and relative paths in findings are the same.
  const { root } = parse(top);
  const toCopy = (path: string): string => join(temp, relative(root, path));
  const fromCopy = (path: string): string => join(root, relative(temp, path));
  try {
    writeSnapshot(top, commit, toCopy(top));
    // A given file may be new in a skill that is not.
    const disk = new Disk();
    const targets = paths.flatMap((path) => targetOf(toCopy(path), disk) ?? []);
    const collection = loadCollection(targets, {
      exclude: exclude && ((path) => exclude(fromCopy(path))),
      allowsNoSkill: true,
    });
    const isIgnored = (path: string, rule: string): boolean => settings.isIgnored(fromCopy(path), rule);
    return runRules(collection, { ...settings, cwd: toCopy(settings.cwd), isIgnored });
  } catch (error) {
    if (isCrewLoopError(error) && error.message.startsWith("No skill found")) return [];
    throw error;
  } finally {
    rmSync(temp, { recursive: true, force: true });
  }
}

/** Only files with findings matter. */
function renamesBetween(now: readonly Result[], before: readonly Result[], cwd: string): Map<string, string> {
  const textsOf = (results: readonly Result[]): Map<string, string> =>
    new Map(results.map(({ finding, file }) => [finding.file, file.text]));
  const old = textsOf(before);
  return findRenames(
    new Map([...old].filter(([path]) => !isOnDisk(resolve(cwd, path)))),
    new Map([...textsOf(now)].filter(([path]) => !old.has(path))),
  );
}

/** The text that a finding marks, and its line, wherever that is now. */
function sourceOf({ file, finding: { line, column, endLine, endColumn } }: Result): string {
  const text = file.line(line);
  return `${text.trim()}\n${text.slice(column - 1, endLine === line ? endColumn - 1 : undefined)}`;
}

/** The ways to recognise a finding, the surest first. */
const IDENTITIES: readonly ((result: Result, wasRenamed: boolean) => string)[] = [
  (result) => `${sourceOf(result)}\n${result.finding.message}`,
  // A message may contain a line number or a count, or a path that a rename changed.
  (result, wasRenamed) =>
    `${sourceOf(result)}\n${result.finding.message.replace(/\S+/g, (word) =>
      /^\d[\d,.]*$/.test(word) || (wasRenamed && word.includes("/")) ? "" : word,
    )}`,
  // Its line was edited.
  ({ finding }) => finding.message,
];

/** Each old result accounts for one new one. */
function subtract(now: readonly Result[], before: readonly Result[], renames: Map<string, string>): Result[] {
  const renamed = new Set(renames.values());
  let [fresh, old] = [[...now], [...before]];
  for (const identify of IDENTITIES) {
    const keyOf = (result: Result, file: string = result.finding.file): string =>
      [file, result.finding.rule, identify(result, renamed.has(file))].join("\n");
    const unmatched = groupBy(old, (result) => keyOf(result, renames.get(result.finding.file)));
    fresh = fresh.filter((result) => !unmatched.get(keyOf(result))?.pop());
    old = [...unmatched.values()].flat();
  }
  return fresh;
}
