// Turns guesses into a crew that the proofs accept, and notes each place where that took a choice.

import { code } from "../base/words.ts";
import type { Guess } from "./guesses.ts";

export interface DraftRole {
  name: string;
  kind: "core" | "supporting" | "always";
  /** Its hand-offs and calls, or for an `always` skill the entries that it points to. */
  out: Guess[];
  into: Guess[];
}

export interface Draft {
  roles: DraftRole[];
  /** The router first. */
  entry: string[];
  /** The hand-offs that close a loop, and so need a limit. */
  limited: Set<Guess>;
  /** What a person must decide, each with the line that raised it. */
  decisions: { question: string; source: string }[];
}

export function draftCrew(found: readonly Guess[]): Draft {
  const decisions: Draft["decisions"] = [];
  const ask = ({ source }: Guess, question: string): unknown => decisions.push({ question, source });
  const always = new Set(found.filter(({ kind }) => kind === "start").map(({ from }) => from));

  // A skill is either handed to or called, so the more common use wins. A SKILL.md counts before any other page.
  const inSkillFile = found.filter(({ isFromPage }) => !isFromPage);
  const inPages = found.filter(({ isFromPage }) => isFromPage);
  const decided = new Set(inSkillFile.filter(({ kind }) => kind !== "start").map(({ to }) => to));
  const votes = new Map<string, number>();
  for (const { to, kind } of [...inSkillFile, ...inPages.filter(({ to }) => !decided.has(to))])
    votes.set(to, (votes.get(to) ?? 0) + { call: 1, "hand-off": -1, start: 0 }[kind]);
  const agreed = [...inSkillFile, ...inPages]
    .filter(({ to }) => !always.has(to))
    .map((guess): Guess => {
      const { from, to } = guess;
      const kind = (votes.get(to) as number) > 0 ? "call" : "hand-off";
      if (guess.kind === "start" || guess.kind === kind) return guess;
      ask(
        guess,
        `Does ${code(to)} return to ${code(from)}? It is drafted as a ${kind}, as it is for other skills.`,
      );
      return { ...guess, kind, isRequired: guess.isRequired && kind === "call" };
    });

  const recursive = closingEdges(agreed.filter(({ kind }) => kind === "call"));
  for (const guess of recursive)
    ask(
      guess,
      `Should ${code(guess.from)} call ${code(guess.to)}? It is left out, as calls may not form a circle.`,
    );
  const guesses = agreed.filter((guess) => !recursive.has(guess));

  const roles = new Map<string, DraftRole>();
  const roleOf = (name: string): DraftRole => {
    if (!roles.has(name))
      roles.set(name, { name, kind: always.has(name) ? "always" : "core", out: [], into: [] });
    return roles.get(name) as DraftRole;
  };
  for (const guess of guesses) {
    roleOf(guess.from).out.push(guess);
    roleOf(guess.to).into.push(guess);
    if (guess.kind === "call") roleOf(guess.to).kind = "supporting";
  }

  const entry = entriesOf(roles);
  const limited = loopClosers(entry.map(roleOf), roles);
  for (const guess of limited)
    ask(guess, `How often may ${code(guess.from)} hand back to ${code(guess.to)}? The draft has a limit.`);
  return { roles: [...roles.values()], entry, limited, decisions };
}

/** The roles that an `always` skill points to or nothing leads to, and enough others to reach every role. */
function entriesOf(roles: ReadonlyMap<string, DraftRole>): string[] {
  const reachOf = (name: string): Set<string> => {
    const reached = new Set([name]);
    for (const each of reached) for (const { to } of roles.get(each)?.out ?? []) reached.add(to);
    return reached;
  };
  const candidates = [...roles.values()]
    .filter(({ kind }) => kind !== "always")
    .map((role) => ({ ...role, reach: reachOf(role.name) }))
    .sort((a, b) => Number(b.kind === "core") - Number(a.kind === "core") || b.reach.size - a.reach.size);
  const reached = new Set<string>();
  return candidates.flatMap(({ name, into, reach }) => {
    if (reached.has(name) && !into.some(({ kind }) => kind === "start")) return [];
    for (const each of reach) reached.add(each);
    return name;
  });
}

/** The hand-offs that lead back towards the entries. Calls go first, so that none of them is what closes a loop. */
function loopClosers(entries: readonly DraftRole[], roles: ReadonlyMap<string, DraftRole>): Set<Guess> {
  const order = new Set(entries);
  for (const { out } of order) for (const { to } of out) order.add(roles.get(to) as DraftRole);
  const edges = [...order].flatMap(({ out }) => out);
  return closingEdges(edges.toSorted((a, b) => Number(b.kind === "call") - Number(a.kind === "call")));
}

/** Each edge that would close a cycle with the edges kept before it. */
function closingEdges(edges: readonly Guess[]): Set<Guess> {
  const kept = new Map<string, string[]>();
  const closes = ({ from, to }: Guess): boolean => {
    const reached = new Set([to]);
    for (const name of reached) for (const next of kept.get(name) ?? []) reached.add(next);
    if (!reached.has(from)) kept.set(from, [...(kept.get(from) ?? []), to]);
    return reached.has(from);
  };
  return new Set(edges.filter(closes));
}
