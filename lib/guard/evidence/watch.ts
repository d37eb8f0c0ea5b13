// Seeing a verdict being written. The guard cannot read a script, so it looks at the files before and after a call.

import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { unlessSystemError } from "../../base/errors.ts";
import { isInside, relativePosix } from "../../base/paths.ts";
import { type Crew, type Evidence, evidenceFor, giversOf } from "../../crew/crew.ts";
import { matchesPath } from "../../crew/powers.ts";
import { actingRoles, type RoleState } from "../active-role.ts";
import { fingerprint } from "../fingerprint.ts";
import { realPath, workTreeAt } from "../repository.ts";
import { readGit } from "../shell/git.ts";
import type { Effects } from "../shell/script.ts";
import { coverageOf, noteContent } from "./content.ts";
import { isOnDisk, isTiedToContent } from "./facts.ts";
import { findFiles, readText, statements } from "./files.ts";
import { readRecord, type Subject, writeRecord } from "./notes.ts";

/** These put files in place that someone else wrote. */
const GIT_BRINGS_FILES =
  /^(?:checkout|switch|restore|pull|merge|rebase|stash|reset|cherry-pick|revert|am|mv)$/;

interface FileState {
  modified: number;
  hash: string;
  statements: boolean[];
}

/** The evidence files as they were before one call of a role that can give the fact. */
export interface Watch extends Subject {
  time: number;
  before: [path: string, state: FileState][];
  /** The paths that the call says it writes. */
  named: string[];
  /** The call itself spells out the evidence's line. */
  saysLine: boolean;
  bringsFiles: boolean;
}

/** Call before a tool runs. */
export function startWatches(
  crew: Crew,
  state: RoleState,
  cwd: string,
  input: unknown,
  effects: Effects,
): Watch[] {
  const facts = Object.keys(crew.evidence ?? {}).filter((fact) => isTiedToContent(crew, fact));
  const acting = actingRoles(crew, state.run);
  const time = Date.now();
  return facts.flatMap((fact) => {
    const evidence = evidenceFor(crew, fact) as Evidence;
    const canGive = giversOf(crew, fact).some((giver) => acting.includes(giver));
    const name = basename(evidence.file);
    const writes = effects.writes
      .filter((path) => canGive || matchesPath(name, basename(path)))
      .map(realPath);
    if (!canGive && writes.length === 0) return [];
    const folders = [cwd, ...effects.commands.map(({ folder }) => folder), ...writes];
    return [...new Set([...new Set(folders)].map((folder) => workTreeAt(state.project, folder)))].flatMap(
      (root) => {
        const subject = { root, crew: crew.name, fact };
        const named = writes.filter((path) => isInside(root, path)).map((path) => relativePosix(root, path));
        if (!canGive) {
          if (named.some((path) => matchesPath(evidence.file, path)))
            writeRecord("other-writer", subject, { time });
          return [];
        }
        const before = [...readFiles(evidence, root, named)];
        const bringsFiles = effects.commands.some(
          ({ words }) =>
            GIT_BRINGS_FILES.test(readGit(words)?.subcommand ?? "") ||
            words.join(" ").startsWith("gh pr checkout"),
        );
        return { ...subject, time, before, named, bringsFiles, saysLine: saysLine(evidence, input, effects) };
      },
    );
  });
}

/** Notes the verdict that the call wrote, and says whether it wrote one. */
export function finishWatch(crew: Crew, watch: Watch): boolean {
  const { root, fact } = watch;
  const evidence = evidenceFor(crew, fact);
  if (!evidence) return false;
  const before = new Map(watch.before);
  const verdicts = [...readFiles(evidence, root, watch.named)].flatMap(([file, now]) => {
    const isGiven = verdictOf(watch, file, before.get(file), now);
    // A verdict against the fact also counts in a copy that was archived.
    return isGiven === undefined || (isGiven && !matchesPath(evidence.file, file)) ? [] : { file, isGiven };
  });
  const verdict = verdicts.find(({ isGiven }) => !isGiven) ?? verdicts[0];
  if (!verdict) return false;
  const { file, isGiven } = verdict;
  try {
    const content = isGiven ? noteContent(root, coverageOf(crew.powers, fact)) : undefined;
    const alongside = Object.entries(crew.evidence ?? {}).flatMap(([name, other]) =>
      isOnDisk(other, root) ? name : [],
    );
    writeRecord("note", watch, { file, content, alongside });
  } catch (error) {
    writeRecord("note", watch, { file, error: (error as Error).message });
  }
  return true;
}

/** True if the call wrote the evidence, false if it wrote the opposite, and nothing if it did neither. */
function verdictOf(
  watch: Watch,
  file: string,
  before: FileState | undefined,
  now: FileState,
): boolean | undefined {
  if (before?.modified === now.modified && before.hash === now.hash) return undefined;
  const isNamed = watch.named.includes(file);
  const wasMovedIn = watch.bringsFiles || watch.named.some((path) => file.startsWith(`${path}/`));
  if (wasMovedIn && !isNamed && !watch.saysLine) return undefined;
  const stood = before?.statements.at(-1);
  if (!now.statements.at(-1)) return stood || now.statements.length > 0 ? false : undefined;
  if (watch.saysLine) return true;
  if (wasMovedIn || (!isNamed && (readRecord("other-writer", watch)?.time ?? 0) >= watch.time))
    return undefined;
  if (!before || !stood || now.statements.length > before.statements.length) return true;
  // The line was already there. A script that writes the same file again repeats it, and an edit of another line does not.
  return !isNamed && before.hash === now.hash ? true : undefined;
}

function readFiles(evidence: Evidence, root: string, named: string[]): Map<string, FileState> {
  const copies = named.filter((path) => basename(path) === basename(evidence.file));
  const files = new Map<string, FileState>();
  for (const path of [...findFiles(root, evidence.file), ...copies]) {
    const modified = unlessSystemError(() => statSync(join(root, path)).mtimeMs);
    const text = readText(root, path) ?? "";
    if (modified !== undefined)
      files.set(path, { modified, hash: fingerprint(text), statements: statements(evidence, text) });
  }
  return files;
}

/** Punctuation may differ, as in `yq '.review = "pass"'`. With no line to say, any write is the evidence. */
function saysLine({ line = "" }: Evidence, input: unknown, { commands }: Effects): boolean {
  const plain = (text: string): string => text.replace(/\\[nrt]|[\s!-/:-@[-`{-~]/g, "");
  const said = [JSON.stringify(input) ?? "", ...commands.map(({ words }) => words.join(" "))];
  return said.some((text) => plain(text).includes(plain(line)));
}
