import { posix } from "node:path";
import { groupBy } from "../base/group-by.ts";

/** Texts by path, with forward slashes. */
type Files = ReadonlyMap<string, string>;

interface Content {
  path: string;
  lines: Set<string>;
  size: number;
}

/** New paths by old. As in git, a file that is gone became an added one that is at least half the same. */
export function findRenames(gone: Files, added: Files): Map<string, string> {
  const [renames, taken] = [new Map<string, string>(), new Set<string>()];
  if (gone.size === 0) return renames;
  const byLine = groupBy(
    [...added].map(toContent).flatMap((file) => [...file.lines].map((line) => ({ file, line }))),
    ({ line }) => line,
  );
  const pairs = [...gone].map(toContent).flatMap((from) => {
    // Only the files that have its rarest line are compared, which keeps a large move quick.
    const [candidates = []] = [...from.lines]
      .map((line) => byLine.get(line) ?? [])
      .filter((files) => files.length > 0)
      .sort((a, b) => a.length - b.length);
    return candidates.map(({ file: to }) => ({
      from: from.path,
      to: to.path,
      similarity: sizeOf([...from.lines].filter((line) => to.lines.has(line))) / Math.max(from.size, to.size),
      ending: sharedEnding(from.path, to.path),
    }));
  });
  pairs.sort((a, b) => b.similarity - a.similarity || b.ending - a.ending);
  for (const { from, to, similarity } of pairs) {
    if (similarity < 0.5 || renames.has(from) || taken.has(to)) continue;
    renames.set(from, to);
    taken.add(to);
  }
  return renames;
}

function toContent([path, text]: [string, string]): Content {
  // An empty file or a broken symlink has only its name to go by.
  const lines = new Set((text.trim() || posix.basename(path)).split("\n").map((line) => line.trim()));
  return { path, lines, size: sizeOf(lines) };
}

function sizeOf(lines: Iterable<string>): number {
  return [...lines].reduce((sum, line) => sum + line.length, 0);
}

function sharedEnding(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}
