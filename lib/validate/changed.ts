import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse, relative, resolve } from "node:path";
import { CrewLoopError, isCrewLoopError } from "../base/errors.ts";
import { mergeBase, writeSnapshot } from "../base/git-snapshot.ts";
import { groupBy } from "../base/group-by.ts";
import { ancestors, isInside } from "../base/paths.ts";
import type { SourceFile } from "../base/source-file.ts";
import { loadCollection } from "../skill/collection.ts";
import { type Result, runRules, type Settings } from "./engine.ts";
import { isOnDisk } from "./given-paths.ts";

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
    return subtract(results, before, findRenames(results, before, settings.cwd));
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
    const collection = loadCollection(paths.map(toCopy).filter(isOnDisk), {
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

/** New names by old, for files with findings. As in git, a file that is gone became one that is at least half the same. */
function findRenames(now: readonly Result[], before: readonly Result[], cwd: string): Map<string, string> {
  const filesOf = (results: readonly Result[]): Map<string, SourceFile> =>
    new Map(results.map(({ finding, file }) => [finding.file, file]));
  const linesOf = ({ text }: SourceFile): Set<string> => new Set(text.split(/\s*\n/));
  const size = (lines: Iterable<string>): number => [...lines].join("\n").length;
  const old = filesOf(before);
  const gone = [...old].filter(([name]) => !isOnDisk(resolve(cwd, name)));
  const added = gone.length > 0 ? [...filesOf(now)].filter(([name]) => !old.has(name)) : [];
  const byLine = groupBy(
    added.flatMap(([name, file]) => [...linesOf(file)].map((line) => ({ name, file, line }))),
    ({ line }) => line,
  );
  const pairs = gone.flatMap(([from, file]) => {
    const lines = linesOf(file);
    // Only the files that have its rarest line are compared, which keeps a large move quick.
    const [candidates = []] = [...lines]
      .flatMap((line) => (byLine.has(line) ? [byLine.get(line) ?? []] : []))
      .sort((a, b) => a.length - b.length);
    return candidates.map(({ name: to, file: other }) => {
      const otherLines = linesOf(other);
      const shared = size([...lines].filter((line) => otherLines.has(line)));
      return { from, to, similarity: shared / Math.max(size(lines), size(otherLines), 1) };
    });
  });
  const [renames, taken] = [new Map<string, string>(), new Set<string>()];
  for (const { from, to, similarity } of pairs.sort((a, b) => b.similarity - a.similarity)) {
    if (similarity < 0.5 || renames.has(from) || taken.has(to)) continue;
    renames.set(from, to);
    taken.add(to);
  }
  return renames;
}

/** Two ways to recognise a finding: on its line, which may have moved, then by its message, if the line was edited. */
const IDENTITIES: readonly ((result: Result) => string)[] = [
  ({ file, finding: { line, column, endLine, endColumn, message } }) => {
    const marked = file.line(line).slice(column - 1, endLine === line ? endColumn - 1 : undefined);
    // A message may contain a line number or a count.
    return [file.line(line).trim(), marked, message.replace(/\d[\d,]*/g, "0")].join("\n");
  },
  ({ finding }) => finding.message,
];

/** Each old result accounts for one new one. */
function subtract(now: readonly Result[], before: readonly Result[], renames: Map<string, string>): Result[] {
  let [fresh, old] = [[...now], [...before]];
  for (const identify of IDENTITIES) {
    const keyOf = (result: Result, file: string = result.finding.file): string =>
      [file, result.finding.rule, identify(result)].join("\n");
    const unmatched = groupBy(old, (result) => keyOf(result, renames.get(result.finding.file)));
    fresh = fresh.filter((result) => !unmatched.get(keyOf(result))?.pop());
    old = [...unmatched.values()].flat();
  }
  return fresh;
}
