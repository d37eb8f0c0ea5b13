// Whether the model may load a role: the contracts must lead there, and the needs that have evidence must be shown.

import { evidenceFor, findRole, giversOf, type Role, routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import type { Run } from "../crew/step.ts";
import {
  awaitedFacts,
  couldBeDone,
  isObstacle,
  join,
  load,
  type Obstacle,
  type RoleState,
} from "./active-role.ts";
import { type FactChecker, isTiedToContent, waitsToShip } from "./evidence/facts.ts";

export function loadRole(
  installed: InstalledCrew,
  state: RoleState | undefined,
  name: string,
  checker: FactChecker,
): RoleState | Obstacle {
  const { crew } = installed;
  if (state?.run.role === name) return state;
  const role = findRole(crew, name) as Role;
  const alone = (): RoleState => join(installed, name, checker.project);
  const withEvidence = (run: Run): Run => {
    const awaited = awaitedFacts(crew, run).filter((fact) => evidenceFor(crew, fact));
    const facts = run.facts.filter((fact) => !awaited.includes(fact));
    return { ...run, facts: [...facts, ...awaited.filter((fact) => !checker.gap(crew, role, fact))] };
  };
  const from = state && {
    ...state,
    run: withEvidence(state.run),
    previous: state.previous && withEvidence(state.previous),
  };
  const direct = from ? load(crew, from, name) : alone();
  const next =
    from && isObstacle(direct) && direct.kind === "no-hand-off" ? detour(installed, from, role) : direct;

  const arrived = next && !isObstacle(next) ? next.run.facts : [];
  const before = state?.previous ?? state?.run;
  // A file that an earlier role of this run was shown may since have been archived.
  const kept = arrived.filter((fact) => before?.facts.includes(fact) && !isTiedToContent(crew, fact));
  const needs = role.needs.filter((fact) => evidenceFor(crew, fact));
  const gaps = next
    ? needs.flatMap((fact) => (kept.includes(fact) ? [] : (checker.gap(crew, role, fact) ?? [])))
    : [];
  const enter = (entered: RoleState, shown: string[]): RoleState => {
    const trusted = entered.run.facts.filter((fact) => !evidenceFor(crew, fact) || kept.includes(fact));
    const run = { ...entered.run, facts: [...new Set([...trusted, ...shown])] };
    // A role that works alone may still call for help.
    const isAlone = state?.isAlone && (run.caller !== undefined || name === state.run.caller);
    return { ...entered, run, isAlone, keep: waitsToShip(crew, role) ? "until-shipped" : undefined };
  };

  const isMet = next && !isObstacle(next) && gaps.length === 0;
  const isReturning = state?.isAlone && state.run.caller === name;
  if (role.standalone && (!state || isReturning || (state.run.role === routerOf(crew) && !isMet)))
    return { ...enter(alone(), isMet ? needs : []), isAlone: true };
  if (isMet) return enter(next, needs);
  // Where a detour leads to the role, only the evidence is missing, not a hand-off.
  const hasRoute = next && !isObstacle(next);
  return isObstacle(direct) && !hasRoute ? { ...direct, gaps } : { kind: "unmet", facts: [], gaps };
}

/** The other ways to a role, where no hand-off leads. */
function detour(installed: InstalledCrew, state: RoleState, role: Role): RoleState | undefined {
  const { crew } = installed;
  const tied = ({ needs }: Role): string[] => needs.filter((fact) => isTiedToContent(crew, fact));
  // Back to the reviewer, who can always look again.
  const active = findRole(crew, state.run.role) as Role;
  if (tied(active).some((fact) => giversOf(crew, fact).includes(role)))
    return {
      crew: crew.name,
      project: state.project,
      run: { ...state.run, role: role.name, caller: undefined },
    };
  // A review is worth having at any point, such as straight after the spec for work that is already built.
  if (role.standalone && active.name !== routerOf(crew)) {
    const joined = join(installed, role.name, state.project);
    return { ...joined, run: { ...joined.run, taken: state.run.taken } };
  }
  // A run that may be over can be followed by a new one, at any entry.
  if (crew.entry.includes(role.name) && couldBeDone(crew, state.run))
    return join(installed, role.name, state.project);
  // Past the reviewer, who may have worked in a subagent or in an earlier conversation.
  for (const giver of tied(role).flatMap((fact) => giversOf(crew, fact))) {
    const isFromRouter = giver.standalone && state.run.role === routerOf(crew);
    const handed = load(crew, state, giver.name);
    const via = isObstacle(handed) ? isFromRouter && join(installed, giver.name, state.project) : handed;
    const next = via && load(crew, via, role.name);
    if (next && !isObstacle(next)) return next;
  }
  return undefined;
}
