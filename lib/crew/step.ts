import { CrewLoopError } from "../base/errors.ts";
import {
  type Crew,
  DONE,
  evidenceFor,
  findRole,
  INVOKER,
  type Outcome,
  powersOf,
  type Role,
  routerOf,
} from "./crew.ts";

/** Where a run stands. Plain data, never changed in place. */
export interface Run {
  /** The active role, or `done`. */
  role: string;
  /** While a supporting role is active, the role that called it. */
  caller?: string;
  /** If that role was called too, its own callers, nearest first. */
  outerCallers?: readonly string[];
  facts: readonly string[];
  /** How often each outcome with a limit was taken in this task, by `role/outcome`. */
  taken: Readonly<Record<string, number>>;
}

/** `start` begins a run at an entry role, `outcome` ends the active role, and `call` loads a supporting one. */
export interface Move {
  kind: "start" | "outcome" | "call";
  /** The role to start at or call, or the outcome's name. */
  name: string;
}

export interface Step {
  run: Run;
  /** Facts that the entered role needs and the run lacked. The caller decides whether that stops anything. */
  unmet: string[];
  /** Facts that the outcome needs and the run lacked. If this is set, the contracts do not allow the move yet. */
  blockedBy?: string[];
  /** Why a person had to choose this move, if one had to. */
  needsPerson?: "manual" | "limit";
}

/** Every move that `step` accepts from here. Pass no run for the moves that start one. */
export function movesFrom(crew: Crew, run?: Run): Move[] {
  if (!run) return crew.entry.map((name) => ({ kind: "start", name }));
  const role = findRole(crew, run.role);
  return [
    ...(role?.outcomes ?? []).map(({ name }): Move => ({ kind: "outcome", name })),
    ...(role?.calls ?? []).map((name): Move => ({ kind: "call", name })),
  ];
}

/** The meaning of the contracts. The proofs, the site's walk-through, the guard and the loop all go through here. */
export function step(crew: Crew, run: Run | undefined, move: Move): Step {
  const role = run && findRole(crew, run.role);
  if (move.kind === "start" && crew.entry.includes(move.name)) {
    const facts = findRole(crew, move.name)?.needs.filter((fact) => evidenceFor(crew, fact)) ?? [];
    return enter(crew, { role: move.name, facts, taken: {} });
  }
  if (move.kind === "call" && run && role?.calls.includes(move.name)) {
    return enter(crew, { ...atTopOf([move.name, ...callStack(run)]), facts: run.facts, taken: run.taken });
  }
  const outcome = move.kind === "outcome" && role?.outcomes.find(({ name }) => name === move.name);
  if (run && role && outcome) return take(crew, run, role, outcome);
  throw new CrewLoopError(
    `The contracts have no ${move.kind} "${move.name}" ${run ? `from ${run.role}` : "before a run starts"}.`,
    "`movesFrom` lists the valid moves.",
  );
}

/** The active role, then the role that called it, and so on. */
export function callStack({ role, caller, outerCallers = [] }: Run): string[] {
  return caller === undefined ? [role] : [role, caller, ...outerCallers];
}

function atTopOf([role = DONE, caller, ...outerCallers]: readonly string[]): Omit<Run, "facts" | "taken"> {
  if (caller === undefined) return { role };
  return outerCallers.length > 0 ? { role, caller, outerCallers } : { role, caller };
}

function take(crew: Crew, run: Run, role: Role, outcome: Outcome): Step {
  const facts = [
    ...new Set([...run.facts.filter((fact) => !outcome.voids.includes(fact)), ...outcome.gives]),
  ];
  const key = `${role.name}/${outcome.name}`;
  const times = (run.taken[key] ?? 0) + 1;
  const isNewTask = outcome.manual && outcome.to === routerOf(crew);
  const taken = isNewTask ? {} : outcome.limit ? { ...run.taken, [key]: times } : run.taken;
  const target = outcome.to === INVOKER ? atTopOf(callStack(run).slice(1)) : { role: outcome.to };
  const entered = enter(crew, { ...target, facts, taken });
  const lacking = outcome.needs?.filter((fact) => !run.facts.includes(fact));
  if (lacking?.length) entered.blockedBy = lacking;
  if (outcome.manual) return { ...entered, needsPerson: "manual" };
  return outcome.limit && times > outcome.limit ? { ...entered, needsPerson: "limit" } : entered;
}

/** Enters `run.role`: checks its needs, then drops the facts that its powers void. Also for joining a run midway. */
export function enter(crew: Crew, run: Run): Step {
  const role = findRole(crew, run.role);
  if (!role) return { run, unmet: [] };
  const unmet = role.needs.filter((fact) => !run.facts.includes(fact));
  const voided = role.may.length > 0 ? powersOf(crew, role).flatMap(({ voids }) => voids) : [];
  if (voided.length === 0) return { run, unmet };
  return { run: { ...run, facts: run.facts.filter((fact) => !voided.includes(fact)) }, unmet };
}
