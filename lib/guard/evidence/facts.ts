// Whether a fact that has evidence is true of a work tree now.

import { code, list } from "../../base/words.ts";
import { type Crew, type Evidence, evidenceFor, giversOf, powersOf, type Role } from "../../crew/crew.ts";
import { describeEvidence } from "../../crew/wording.ts";
import { maskedNames } from "../privacy.ts";
import { workTreeAt } from "../repository.ts";
import { compareContent, coverageOf, type Differences } from "./content.ts";
import { findFiles, readText, shows, statements } from "./files.ts";
import { readRecord } from "./notes.ts";

const MAX_NAMED_FILES = 8;

/** A fact that has evidence and that some power voids. It is true only of the content that was there when it was given. */
export function isTiedToContent(crew: Crew, fact: string): boolean {
  return evidenceFor(crew, fact) !== undefined && crew.powers.some(({ voids }) => voids.includes(fact));
}

/** Whether a role has commands that depend on such a fact. */
export function waitsToShip(crew: Crew, role: Role): boolean {
  return (
    role.needs.some((fact) => isTiedToContent(crew, fact)) &&
    powersOf(crew, role).some(({ run }) => run.length > 0)
  );
}

export function isOnDisk(evidence: Evidence, root: string): boolean {
  return findFiles(root, evidence.file).some((path) => shows(evidence, root, path));
}

export function nameFiles(paths: readonly string[]): string {
  const rest = paths.length - MAX_NAMED_FILES;
  return list([
    ...maskedNames(paths.slice(0, MAX_NAMED_FILES)).map(code),
    ...(rest > 0 ? [`${rest} more`] : []),
  ]);
}

export function nameGivers(crew: Crew, fact: string): string {
  return (
    list(
      giversOf(crew, fact).map(({ name }) => code(name)),
      "or",
    ) || "A role that gives it"
  );
}

/** Either why a fact is not true, for the model to read, or how the work tree compares with its note. */
type FactCheck = { gap: string } | { gap?: undefined; differences: Differences; alongside: string[] };

/** Checks facts during one hook call, each at most once. */
export class FactChecker {
  readonly project: string;
  readonly #cwd: string;
  readonly #findings = new Map<string, FactCheck>();

  constructor(project: string, cwd: string) {
    this.project = project;
    this.#cwd = cwd;
  }

  /** Why a fact that `role` needs is not true, if it is not. */
  gap(crew: Crew, role: Role, fact: string): string | undefined {
    const root = workTreeAt(this.project, this.#cwd);
    if (isTiedToContent(crew, fact)) return this.compare(crew, fact, root).gap;
    const evidence = evidenceFor(crew, fact) as Evidence;
    const wasThere = (tied: string): boolean => {
      const finding = isTiedToContent(crew, tied) && this.compare(crew, tied, root);
      return finding && finding.gap === undefined && finding.alongside.includes(fact);
    };
    if (isOnDisk(evidence, root) || role.needs.some(wasThere)) return undefined;
    return `${missing(crew, fact)} There is no ${describeEvidence(evidence)}. ${nameGivers(crew, fact)} writes it.`;
  }

  compare(crew: Crew, fact: string, root: string): FactCheck {
    const key = JSON.stringify([crew.name, fact, root]);
    const finding = this.#findings.get(key) ?? compareWithNote(crew, fact, root);
    this.#findings.set(key, finding);
    return finding;
  }
}

function missing(crew: Crew, fact: string): string {
  return `${code(fact)} is missing ("${crew.facts[fact]}").`;
}

function compareWithNote(crew: Crew, fact: string, root: string): FactCheck {
  const evidence = evidenceFor(crew, fact) as Evidence;
  const givers = nameGivers(crew, fact);
  const because = (why: string): FactCheck => ({ gap: `${missing(crew, fact)} ${why}` });
  const note = readRecord("note", { root, crew: crew.name, fact });
  if (!note)
    return because(
      `${givers} has not written ${describeEvidence(evidence)}. What another role wrote, or an earlier round left, does not count.`,
    );
  if (note.error) return because(`The files could not be read when ${givers} gave it: ${note.error}.`);
  const text = readText(root, note.file);
  if (!note.content || (text !== undefined && !statements(evidence, text).at(-1)))
    return because(
      `The last verdict in ${nameFiles([note.file])} is not ${code(evidence.line ?? fact)} from ${givers}.`,
    );
  try {
    const covers = coverageOf(crew.powers, fact);
    const differences = compareContent(root, covers, note.content);
    const { changed } = differences;
    if (changed.length === 0) return { differences, alongside: note.alongside ?? [] };
    const limit = changed.some((path) => covers(path) === "all-but-version")
      ? " In a manifest, only the version may change."
      : "";
    return because(
      `${nameFiles(changed)} changed after ${givers} gave it.${limit} ${givers} must check the change again, and write ${describeEvidence(evidence)} again.`,
    );
  } catch (error) {
    // Unlike other faults of the guard, this one refuses: nothing shows that the content is the same.
    return because(`The files could not be compared with what ${givers} saw: ${(error as Error).message}.`);
  }
}
