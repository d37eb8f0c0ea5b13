import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { isInside } from "../base/paths.ts";
import { stateFolder } from "../base/state.ts";
import { removeDrafts, removeIfEmpty, writeFileAtomic } from "../base/write-file.ts";
import { type InstallRecord, loadRecord, type Revision, revise, saveRecord } from "./record.ts";
import type { Scope } from "./scope.ts";
import { lstatIfAny } from "./survey.ts";

const OWN_FILES = ["journal.json", "installed.json", "crews.json", "hook-ledger.json", "hook.cjs"];

/** At most two renames: `path` to `aside`, then `staged` to `path`. Which were made can be read off the disk. */
export interface Move {
  path: string;
  aside?: string;
  staged?: string;
}

/** A run's intentions, saved before it acts on them, so that the record can be put right however it ends. */
export interface Journal {
  version: 1;
  scope: Scope;
  /** Folders that the run made to hold skills. */
  created: string[];
  /** Its staging folders. */
  scratch: string[];
  steps: (Revision & { move?: Move })[];
}

function journalPath(): string {
  return join(stateFolder(), "journal.json");
}

export function writeJournal(journal: Journal): void {
  writeFileAtomic(journalPath(), JSON.stringify(journal));
}

/** The journal of a run that was killed, or is still going. */
export function readJournal(): Journal | undefined {
  if (!existsSync(journalPath())) return undefined;
  const text = readFileSync(journalPath(), "utf8");
  if (text.startsWith('{"version":1,') && text.endsWith("]}")) return JSON.parse(text);
  throw new CrewLoopError(
    `${journalPath()} is damaged, or from a newer CrewLoop.`,
    "Delete it, then run `crewloop doctor`.",
  );
}

/** What is installed, counting the steps that an interrupted run got done. Changes nothing. */
export function readRecord(scope: Scope): InstallRecord {
  const journal = readJournal();
  return journal?.scope.state === scope.state ? recordAfter(journal) : loadRecord(scope);
}

function recordAfter({ scope, created, steps }: Journal): InstallRecord {
  const record = loadRecord(scope);
  const done = steps.filter(({ move }) => !move || wasMade(move));
  return {
    ...record,
    created: [...new Set([...record.created, ...created])],
    skills: revise(record.skills, done),
  };
}

function wasMade({ path, staged }: Move): boolean {
  return staged ? !lstatIfAny(staged) && existsSync(dirname(staged)) : !lstatIfAny(path);
}

/** Clears up after a run that was killed. Call it with the lock held. */
export function recover(scope: Scope): void {
  const interrupted = readJournal();
  if (interrupted) settle(interrupted);
  for (const folder of new Set([stateFolder(), scope.state].filter(existsSync))) {
    for (const name of OWN_FILES) removeDrafts(join(folder, name));
  }
}

/** Ends a run, finished or not: undoes a half-made move, records the whole ones, and clears up. Safe to repeat. */
export function settle(journal: Journal): void {
  for (const { move } of journal.steps) {
    if (move?.aside && lstatIfAny(move.aside) && !wasMade(move) && !lstatIfAny(move.path))
      renameSync(move.aside, move.path);
  }
  const record = recordAfter(journal);
  if (journal.steps.length > 0) saveRecord(journal.scope, record);
  // The staging folders tell which steps were made, so they outlive the list of steps.
  writeJournal({ ...journal, steps: [] });
  for (const folder of journal.scratch) rmSync(folder, { recursive: true, force: true });

  const inUse = [...new Set(record.skills.map(({ folder }) => folder))];
  const isInUse = (made: string): boolean => inUse.some((folder) => isInside(made, folder));
  const spare = record.created.filter((made) => !isInUse(made));
  for (const folder of spare.sort().reverse()) removeIfEmpty(folder);
  if (spare.length > 0) saveRecord(journal.scope, { ...record, created: record.created.filter(isInUse) });
  rmSync(journalPath());
}
