// The folder that contains a combined crew. It is made again by each command, so it is never stale.

import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sha256 } from "../../base/digest.ts";
import { repairedTexts, type SourceFile } from "../../base/source-file.ts";
import { Disk } from "../../skill/disk.ts";
import { staleBlocks } from "../generated-text.ts";
import { readCrew } from "../read.ts";

export interface CombinedFile {
  /** The file that it is made from. */
  source: string;
  /** That file is the team's, not the base's. */
  isOwn?: boolean;
  /** Absent for a plain copy. */
  text?: string;
  /** The team's file whose text was added to it. */
  addition?: { file: SourceFile; text: string };
  /** For a crew file or contract: its data, and the `changes` in that, which are `at` a key of the team's crew file. */
  changed?: { data: object; changes: unknown; at: string[] };
}

/** The newest result for each team's folder. */
const written = new Map<string, { root: string; digest?: string }>();

/** Gives the folder. It lasts until the process ends, or the same crew is combined with another result. */
export function writeCombined(ownRoot: string, files: ReadonlyMap<string, CombinedFile>): string {
  const entries = [...files].map(([path, { source, text }]) => {
    if (text !== undefined) return { path, content: text };
    // A symlink stays one, so that packaging judges where it leads just as it would in the source.
    if (lstatSync(source).isSymbolicLink()) return { path, content: readlinkSync(source), isLink: true };
    return { path, content: readFileSync(source), mode: statSync(source).mode | 0o200 };
  });
  const digest = sha256(
    JSON.stringify(entries.map((entry) => ({ ...entry, content: sha256(entry.content) }))),
  );
  const last = written.get(ownRoot);
  if (last?.digest === digest) return last.root;
  if (last) remove(last.root);
  if (written.size === 0)
    process.once("exit", () => [...written.values()].forEach(({ root }) => void remove(root)));
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "crewloop-crew-")));
  written.set(ownRoot, { root });

  // With every folder made first, nothing is written through a symlink.
  for (const { path } of entries) mkdirSync(dirname(join(root, path)), { recursive: true });
  for (const { path, content, mode, isLink } of entries) {
    const target = join(root, path);
    if (lstatSync(target, { throwIfNoEntry: false })) continue;
    if (isLink) symlinkSync(content, target);
    else writeFileSync(target, content, { mode });
  }
  writeGeneratedText(root);
  written.set(ownRoot, { root, digest });
  return root;
}

function writeGeneratedText(root: string): void {
  const disk = new Disk();
  const source = readCrew(root, { skills: [], disk });
  const blocks = source.crew ? staleBlocks(source, source.crew, disk) : [];
  for (const [{ path }, text] of repairedTexts(blocks.map(({ file, edit }) => ({ file, fix: edit })))) {
    // Behind a symlink may be someone's real file.
    if (realpathSync.native(path) === path) writeFileSync(path, text);
  }
}

function remove(root: string): void {
  rmSync(root, { recursive: true, force: true });
}
