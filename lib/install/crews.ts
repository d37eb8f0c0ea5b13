import { join } from "node:path";
import { groupBy } from "../base/group-by.ts";
import { list } from "../base/words.ts";
import { type Crew, DONE, findRole, INVOKER } from "../crew/crew.ts";
import { CREWS_FILE, formatCrews, type InstalledCrew, readCrews } from "../crew/installed.ts";
import { readRecord } from "./journal.ts";
import { copiesAfter, type Plan } from "./plan.ts";
import type { Copy } from "./record.ts";
import { nameHolders } from "./report.ts";
import { scopeFor } from "./scope.ts";

export type CompiledCrew = Omit<InstalledCrew, "installed">;

/** Adds to a plan the stored crews that go with its skills. `fresh` crews replace their stored namesakes. */
export function planCrews(plan: Plan, fresh: readonly CompiledCrew[]): void {
  const copies = copiesAfter(plan);
  const stored = readCrews(plan.scope.state);
  const byName = new Map([...stored, ...fresh].map((entry) => [entry.crew.name, entry]));
  const crews = [...byName.values()]
    .map(({ crew, certainFacts }) => ({ crew, certainFacts, installed: rolesAmong(copies, crew.name) }))
    .filter(({ installed }) => installed.length > 0);
  if (formatCrews(crews) !== formatCrews(stored)) {
    plan.edits.push({
      path: join(plan.scope.state, CREWS_FILE),
      content: crews.length > 0 ? formatCrews(crews) : undefined,
      purpose: "the contracts of the installed roles",
    });
  }
  // In a project, a hand-off may also lead to one of the user's own roles.
  const fallbacks = plan.scope.project && crews.length > 0 ? readRecord(scopeFor(false)).skills : [];
  const touched = new Set(plan.skills.flatMap(({ before, after }) => [before?.crew, after?.crew]));
  for (const entry of crews)
    if (touched.has(entry.crew.name)) plan.notes.push(...describeGaps(entry.crew, copies, fallbacks));
}

export function rolesAmong(copies: readonly Copy[], crew: string): string[] {
  return [...new Set(copies.filter((copy) => copy.crew === crew).map(({ name }) => name))].sort();
}

/** The hand-offs of some roles that lead to the others. */
export function handOffGaps(crew: Crew, roles: readonly string[]): string[] {
  const present = new Set([DONE, INVOKER, ...roles]);
  return roles.flatMap((name) => {
    const { outcomes = [], calls = [] } = findRole(crew, name) ?? {};
    const absent = calls.filter((role) => !present.has(role));
    return [
      ...outcomes
        .filter(({ to }) => !present.has(to))
        .map((outcome) => `${name} → ${outcome.to} (${outcome.name})`),
      ...(absent.length > 0 ? [`${name} may call ${list(absent)}`] : []),
    ];
  });
}

/** Agents that have the same part of a crew share a note. */
function describeGaps(crew: Crew, copies: readonly Copy[], fallbacks: readonly Copy[]): string[] {
  const gapsFor = (holder: string): string => {
    const own = [...copies, ...fallbacks].filter((copy) => copy.for.includes(holder));
    return handOffGaps(crew, rolesAmong(own, crew.name)).join("\n  ");
  };
  return [...groupBy([...new Set(copies.flatMap((copy) => copy.for))], gapsFor)]
    .filter(([gaps]) => gaps !== "")
    .map(
      ([gaps, ids]) =>
        `These hand-offs lead to roles that are not installed for ${nameHolders(ids)}:\n  ${gaps}`,
    );
}
