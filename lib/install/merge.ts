import { diskKey } from "../base/paths.ts";
import { foldersAbove } from "./survey.ts";

/** Fingerprints by path. */
type Files = ReadonlyMap<string, string>;

/** How to bring an installed skill up to date. Every entry on disk is either kept, written or dropped. */
export interface Merge {
  write: string[];
  keep: string[];
  drop: string[];
  /** Those of `keep` that the user changed or added. */
  yours: string[];
  /** The user's entries that the update overwrites or drops. Without `force` they are conflicts. */
  lost: string[];
}

/**
 * Merges, file by file, what was installed, what is on disk and what the source has now.
 * A missing file is written again. With `force` the source's version of every file wins.
 */
export function merge(installed: Files, onDisk: Files, wanted: Files, force: boolean): Merge {
  const result: Merge = { write: [], keep: [], drop: [], yours: [], lost: [] };
  const files = new Set([...wanted.keys()].map(diskKey));
  const folders = new Set([...files].flatMap(foldersAbove));
  const isInTheWay = (key: string): boolean =>
    files.has(key) || folders.has(key) || foldersAbove(key).some((folder) => files.has(folder));

  for (const [path, found] of onDisk) {
    const [before, after] = [installed.get(path), wanted.get(path)];
    if (found === after) {
      result.keep.push(path);
    } else if (
      after === undefined ? found !== before && !isInTheWay(diskKey(path)) : before === after && !force
    ) {
      result.keep.push(path);
      result.yours.push(path);
    } else {
      result[after === undefined ? "drop" : "write"].push(path);
      if (found !== before) result.lost.push(path);
    }
  }
  for (const path of wanted.keys()) if (!onDisk.has(path)) result.write.push(path);
  return result;
}
