import { CrewLoopError } from "../base/errors.ts";
import { type Crew, DONE, findRole, INVOKER, type Outcome, powersOf, type Role } from "./crew.ts";

/** Where a run stands. Plain data, never changed in place. */
export interface Run {
  /** The active role, or `done`. */
  role: string;
  /** While a supporting role is active, the core role that called it. */
  caller?: string;
  facts: readonly string[];
  /** How often each outcome with a limit was taken, by `role/outcome`. */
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
    return enter(crew, { role: move.name, facts: [], taken: {} });
  }
  if (move.kind === "call" && run && role?.calls.includes(move.name)) {
    return enter(crew, { ...run, role: move.name, caller: role.name });
  }
  const outcome = move.kind === "outcome" && role?.outcomes.find(({ name }) => name === move.name);
  if (run && role && outcome) return take(crew, run, role, outcome);
  throw new CrewLoopError(
    `The contracts have no ${move.kind} "${move.name}" ${run ? `from ${run.role}` : "before a run starts"}.`,
    "`movesFrom` lists the valid moves.",
  );
}

function take(crew: Crew, run: Run, role: Role, outcome: Outcome): Step {
  const facts = [
    ...new Set([...run.facts.filter((fact) => !outcome.voids.includes(fact)), ...outcome.gives]),
  ];
  const key = `${role.name}/${outcome.name}`;
  const times = (run.taken[key] ?? 0) + 1;
  const taken = outcome.limit ? { ...run.taken, [key]: times } : run.taken;
  const target = outcome.to === INVOKER ? (run.caller ?? DONE) : outcome.to;
  const entered = enter(crew, { role: target, facts, taken });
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
