import { code, list } from "../base/words.ts";
import {
  type Crew,
  DONE,
  type Evidence,
  evidenceFor,
  INVOKER,
  type Outcome,
  type Power,
  type Role,
} from "./crew.ts";

/** Completes "You may …" or "You may not …". */
export function describePower({ description, write, run }: Power): string {
  if (description) return oneLine(description).replace(/\.$/, "");
  const paths = write.includes("**") ? "other project files" : list(write.map(code), "or");
  return [write.length > 0 && `write ${paths}`, run.length > 0 && `run ${list(run.map(code), "or")}`]
    .filter(Boolean)
    .join(" or ");
}

/** "`review: pass` in `specs/review.yaml`", or the file alone. */
export function describeEvidence({ file, line }: Evidence): string {
  return oneLine(line === undefined ? code(file) : `${code(line)} in ${code(file)}`);
}

export interface MenuOption {
  label: string;
  outcome: Outcome;
  /** Set on the option that also answers every later menu. */
  allTheWay?: string;
}

/** A role's closing menu, in the order in which it is numbered. */
export function menuOf(crew: Crew, role: Role): MenuOption[] {
  return role.outcomes.flatMap((outcome) => {
    const { to, allTheWay } = outcome;
    const label =
      to === DONE ? "Done" : to === INVOKER ? "Back to the caller" : (crew.roles[to]?.title ?? to);
    return [{ label, outcome }, ...(allTheWay ? [{ label: "All the way", outcome, allTheWay }] : [])];
  });
}

/** "at most 3 times" or "the user's choice only", for an outcome that has a bound. */
export function describeBound({ manual, limit }: Outcome): string | undefined {
  if (manual) return "the user's choice only";
  return limit === undefined ? undefined : `at most ${["once", "twice"][limit - 1] ?? `${limit} times`}`;
}

/** "needs `a` and `b`", for an outcome that has needs. */
export function describeNeeds({ needs }: Outcome): string | undefined {
  return needs?.length ? `needs ${list(needs.map(code))}` : undefined;
}

export function describeTarget({ to }: Outcome): string {
  return to === DONE ? "done" : to === INVOKER ? "its caller" : code(to);
}

/** Roles in the order in which work meets them: core roles along the hand-offs, then supporting roles by caller. */
export function inFlowOrder(crew: Crew): Role[] {
  const waiting = new Map<string, number>();
  const forward = (role: Role): string[] =>
    role.outcomes
      .filter(({ to, limit, manual }) => !limit && !manual && to !== DONE && to !== INVOKER)
      .map(({ to }) => to);
  const core = Object.values(crew.roles).filter(({ kind }) => kind === "core");
  for (const name of core.flatMap(forward)) waiting.set(name, (waiting.get(name) ?? 0) + 1);
  const entries = crew.entry.map((name) => crew.roles[name] as Role);
  // An entry that starts from existing work keeps its place after the roles that do that work.
  const isResumed = ({ name, needs }: Role): boolean =>
    waiting.has(name) && needs.some((fact) => evidenceFor(crew, fact));
  const order = new Set([
    ...Object.values(crew.roles).filter(({ kind }) => kind === "always"),
    ...entries.filter((role) => role.kind === "core" && !isResumed(role)),
  ]);
  for (const role of order) {
    for (const name of role.kind === "core" ? forward(role) : []) {
      waiting.set(name, (waiting.get(name) ?? 0) - 1);
      if (waiting.get(name) === 0) order.add(crew.roles[name] as Role);
    }
  }
  for (const role of core) order.add(role);
  for (const role of entries) order.add(role);
  for (const { calls } of order) for (const name of calls) order.add(crew.roles[name] as Role);
  return [...new Set([...order, ...Object.values(crew.roles)])];
}

/** An author's text on one line. It cannot open a comment, and so cannot pass for one of our markers. */
export function oneLine(text: string): string {
  return /[\n<]|^\s|\s$/.test(text)
    ? text
        .trim()
        .replace(/\s*\n\s*/g, " ")
        .replaceAll("<!--", "&lt;!--")
    : text;
}

export function markdownTable(headers: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(headers), `|${"---|".repeat(headers.length)}`, ...rows.map(line)].join("\n");
}
