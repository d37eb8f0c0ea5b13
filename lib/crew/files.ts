import { dirname, join } from "node:path";
import { realPath } from "../base/locations.ts";
import { ancestors, isInside } from "../base/paths.ts";
import { SKIPPED_FOLDERS } from "../skill/discover.ts";
import type { Disk } from "../skill/disk.ts";
import { GitIgnores } from "../skill/gitignore.ts";
import { isPackOutput } from "../skill/pack-output.ts";
import { isMarkdown, Page } from "../skill/pages.ts";
import type { CrewSource } from "./read.ts";

/** The files and symlinks below a real folder, less what git ignores and what `pack` wrote. No symlink is followed. */
export function listFiles(root: string, disk: Disk, isWanted: (path: string) => boolean): string[] {
  const walk = (folder: string, ignores: GitIgnores): string[] =>
    [...disk.list(folder)].flatMap(([name, kind]) => {
      const path = join(folder, name);
      if (kind === "other" || SKIPPED_FOLDERS.has(name) || isPackOutput(name, disk.list(folder))) return [];
      if (!isWanted(path) || ignores.ignores(path, kind === "folder")) return [];
      return kind === "folder" ? walk(path, ignores.entering(path, disk.list(path))) : path;
    });
  return walk(root, GitIgnores.inNamed(root, disk, "publish")).sort();
}

/** A crew's skills and references, and whatever else in its folder they lead to. */
export function filesOfCrew({ root, skills }: CrewSource, disk: Disk): string[] {
  const wanted = new Set([join(root, "skills"), join(root, "references"), ...skills.map(({ dir }) => dir)]);
  for (const skill of skills) {
    const documents = new Set([skill.document]);
    for (const document of documents) {
      const { possibleTargets, namedFiles } = new Page(skill, document, disk);
      for (const { lookup } of [...possibleTargets, ...namedFiles]) {
        const real = lookup?.found && realPath(lookup.path);
        if (!lookup?.found || !real || !isInside(root, real) || real === root) continue;
        wanted.add(lookup.path).add(real);
        if (lookup.kind === "file" && isMarkdown(real)) documents.add(disk.markdown(real));
      }
    }
  }
  const above = new Set([...wanted].flatMap((path) => [...ancestors(dirname(path))]));
  return listFiles(
    root,
    disk,
    (path) => above.has(path) || [...ancestors(path)].some((at) => wanted.has(at)),
  );
}
