// The guard sees roles being loaded, never outcomes. This works out from `step` which moves a load can stand for.

import { type Crew, DONE, evidenceFor, findRole, INVOKER, type Role, routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { movesFrom, type Run, type Step, step } from "../crew/step.ts";

/** The active role of a conversation or subagent, stored under the key `standing`. Never changed in place. */
export interface RoleState {
  crew: string;
  /** The root that the powers' paths start from. It stays put when the agent changes folder. */
  project: string;
  run: Run;
  /** While the router is active, the run that it may continue. */
  previous?: Run;
  /** The person has spoken since this role was entered. */
  prompted?: boolean;
  /** The person chose this role, so its needs are not checked. */
  isOverruled?: boolean;
  /** A `standalone` role that is working outside a run. */
  isAlone?: boolean;
  /** For how long a prompt does not release a role that could be done. */
  keep?: "one-prompt" | "until-shipped";
  /** Set while roles were only read as files and have done no work: the state before that. */
  tentative?: { before?: RoleState };
}

export type Obstacle = ({ kind: "no-hand-off" | "manual" | "limit" } | { kind: "unmet"; facts: string[] }) & {
  /** For each need whose evidence is missing, why. */
  gaps?: string[];
};

/** The first role may be any, and holds the facts that every run holds there. */
export function join({ crew, certainFacts }: InstalledCrew, role: string, project: string): RoleState {
  return { crew: crew.name, project, run: { role, facts: certainFacts[role] ?? [], taken: {} } };
}

/** Where loading `role` leads, or what prevents it. Needs that have evidence are left to `loadRole`. */
export function load(crew: Crew, state: RoleState, role: string): RoleState | Obstacle {
  const { run, previous, prompted, project } = state;
  if (role === run.role) return state;
  if (role === routerOf(crew)) {
    const fresh = step(crew, undefined, { kind: "start", name: role }).run;
    return { crew: crew.name, project, run: fresh, previous: run, prompted };
  }
  let obstacle: Obstacle = { kind: "no-hand-off" };
  for (const origin of [...(previous ? continuations(crew, previous) : []), ...asIfReturned(crew, run)]) {
    if (origin.role === role) return { crew: crew.name, project, run: origin };
    const steps = stepsFrom(crew, origin).filter((next) => next.run.role === role);
    const open = steps.filter(({ needsPerson }) => prompted || !needsPerson);
    const unmet = [...new Set(open.flatMap((next) => next.unmet))].filter((fact) => !evidenceFor(crew, fact));
    const [first] = open;
    if (first && unmet.length === 0) {
      const facts = first.run.facts.filter((fact) => open.every((next) => next.run.facts.includes(fact)));
      return { crew: crew.name, project, run: { ...first.run, facts } };
    }
    if (first) obstacle = { kind: "unmet", facts: unmet };
    else if (steps[0]?.needsPerson) obstacle = { kind: steps[0].needsPerson };
  }
  return obstacle;
}

export function isObstacle(result: RoleState | Obstacle): result is Obstacle {
  return "kind" in result;
}

/** The roles whose powers may be used: the active one and, since a model seldom reloads it, its caller. */
export function actingRoles(crew: Crew, run: Run): Role[] {
  const names = run.caller && canReturn(crew, run) ? [run.role, run.caller] : [run.role];
  return names.flatMap((name) => findRole(crew, name) ?? []);
}

/** Whether the active role, or its caller, could reach `done` in one step. */
export function couldBeDone(crew: Crew, run: Run): boolean {
  const runs = run.caller ? asIfReturned(crew, run) : [run];
  return runs.some((origin) => stepsFrom(crew, origin).some((next) => next.run.role === DONE));
}

function stepsFrom(crew: Crew, run: Run): Step[] {
  return movesFrom(crew, run).map((move) => step(crew, run, move));
}

function canReturn(crew: Crew, run: Run): boolean {
  return findRole(crew, run.role)?.outcomes.some(({ to }) => to === INVOKER) ?? false;
}

/** The run, then the run back at its caller. A supporting role that was loaded first could have had any of its callers. */
function asIfReturned(crew: Crew, run: Run): Run[] {
  const role = findRole(crew, run.role);
  const returns = role?.outcomes.filter(({ to }) => to === INVOKER) ?? [];
  const returned = (run.caller ? [run.caller] : (role?.invokedBy ?? [])).flatMap((caller) => {
    const runs = returns.map(({ name }) => step(crew, { ...run, caller }, { kind: "outcome", name }).run);
    const shared = (fact: string): boolean => runs.every(({ facts }) => facts.includes(fact));
    return runs.slice(0, 1).map((first) => ({ ...first, facts: first.facts.filter(shared) }));
  });
  return [run, ...returned];
}

/** Where the router may pick a run up: where it was left, or at the router, if a hand-off leads there. */
function continuations(crew: Crew, previous: Run): Run[] {
  const origins = asIfReturned(crew, previous);
  const atRouter = origins
    .flatMap((origin) => stepsFrom(crew, origin))
    .filter(({ run, needsPerson }) => run.role === routerOf(crew) && !needsPerson);
  return [...origins, ...atRouter.map(({ run }) => run)];
}
