// The guard sees roles being loaded, never outcomes. This works out from `step` which moves a load can stand for.

import { type Crew, DONE, evidenceFor, findRole, INVOKER, type Role, routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { callStack, movesFrom, type Run, type Step, step } from "../crew/step.ts";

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
    const open = steps.filter(({ needsPerson, blockedBy }) => !blockedBy && (prompted || !needsPerson));
    const unmet = [...new Set(open.flatMap((next) => next.unmet))].filter((fact) => !evidenceFor(crew, fact));
    const [first] = open;
    if (first && unmet.length === 0) return { crew: crew.name, project, run: oneOf(crew, origin, open) };
    if (first) obstacle = { kind: "unmet", facts: unmet };
    else if (steps[0]?.blockedBy) obstacle = { kind: "unmet", facts: steps[0].blockedBy };
    else if (steps[0]?.needsPerson) obstacle = { kind: steps[0].needsPerson };
  }
  return obstacle;
}

export function isObstacle(result: RoleState | Obstacle): result is Obstacle {
  return "kind" in result;
}

/** The roles whose powers may be used: the active one and, since a model seldom reloads them, its callers. */
export function actingRoles(crew: Crew, run: Run): Role[] {
  const roles = callStack(run).flatMap((name) => findRole(crew, name) ?? []);
  const last = roles.findIndex(({ outcomes }) => !outcomes.some(({ to }) => to === INVOKER));
  return last < 0 ? roles : roles.slice(0, last + 1);
}

/** Whether the active role, or its caller, could reach `done` in one step. */
export function couldBeDone(crew: Crew, run: Run): boolean {
  const runs = run.caller ? asIfReturned(crew, run) : [run];
  const isDone = ({ run, blockedBy = [] }: Step): boolean =>
    run.role === DONE && blockedBy.every((fact) => evidenceFor(crew, fact));
  return runs.some((origin) => stepsFrom(crew, origin).some(isDone));
}

function stepsFrom(crew: Crew, run: Run): Step[] {
  return movesFrom(crew, run).map((move) => step(crew, run, move));
}

/**
 * The run after one of these steps, which all lead to one role. It has the facts that they all give. The result of a
 * required call cannot be seen either, so a fact with no evidence is taken on trust once the call was made.
 */
function oneOf(crew: Crew, before: Run, steps: readonly Step[]): Run {
  const { run } = steps[0] as Step;
  const awaited = before.caller === run.role ? awaitedFacts(crew, run) : [];
  const holds = (fact: string): boolean =>
    awaited.includes(fact)
      ? !evidenceFor(crew, fact) || before.facts.includes(fact)
      : steps.every((next) => next.run.facts.includes(fact));
  return { ...run, facts: [...new Set(steps.flatMap((next) => next.run.facts))].filter(holds) };
}

/** The facts that an outcome of the active role, or of one of its callers, needs. */
export function awaitedFacts(crew: Crew, run: Run): string[] {
  return actingRoles(crew, run).flatMap(({ outcomes }) => outcomes.flatMap(({ needs = [] }) => needs));
}

/** The run, then the run back at each caller in turn. A supporting role that was loaded first could have had any of its callers. */
function asIfReturned(crew: Crew, run: Run): Run[] {
  const role = findRole(crew, run.role);
  const returns = role?.outcomes.filter(({ to }) => to === INVOKER) ?? [];
  const returned = (run.caller ? [run.caller] : (role?.invokedBy ?? [])).flatMap((caller) => {
    const steps = returns.map(({ name }) => step(crew, { ...run, caller }, { kind: "outcome", name }));
    const open = steps.filter(({ blockedBy }) => !blockedBy);
    if (open.length === 0) return [];
    const back = oneOf(crew, { ...run, caller }, open);
    return back.caller ? asIfReturned(crew, back) : back;
  });
  return [run, ...returned];
}

/** Where the router may pick a run up: where it was left, or at the router, if a hand-off leads there. */
function continuations(crew: Crew, previous: Run): Run[] {
  const origins = asIfReturned(crew, previous);
  const atRouter = origins
    .flatMap((origin) => stepsFrom(crew, origin))
    .filter(({ run, needsPerson, blockedBy }) => run.role === routerOf(crew) && !needsPerson && !blockedBy);
  return [...origins, ...atRouter.map(({ run }) => run)];
}
