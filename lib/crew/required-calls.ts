// An outcome with `needs` is closed until they are true. In general that makes facts depend on each other, and an exact
// proof exponential. So the role's own calls must be able to meet those needs from any point, and give nothing else
// that a role needs. Then such an outcome can always be opened, and each fact can still be proved on its own.

import { calleesFirst } from "./calls.ts";
import { type Crew, findRole, INVOKER, type Outcome, type Role } from "./crew.ts";
import { type Move, type Run, step } from "./step.ts";

/** A call and its return, and what the two do to the caller's facts. */
interface Call {
  helper: string;
  outcome: string;
  gives: readonly string[];
  drops: readonly string[];
}

/** How a role meets the needs of one of its outcomes. */
export interface CallPlan {
  role: Role;
  /** In an order that works. Each `gives` only the needs for which it is made. */
  calls: Call[];
  /** The needs that no order of calls meets. */
  missing: string[];
  /** Facts that a role needs, and that the calls give although the outcome does not list them. */
  unlisted: string[];
}

/** Calls that require calls can double a run's length at each level. */
const MAX_ADDED_MOVES = 1000;

const planned = new WeakMap<Crew, Map<Outcome, CallPlan>>();

/** A plan for each outcome that has needs. */
export function callPlans(crew: Crew): ReadonlyMap<Outcome, CallPlan> {
  let plans = planned.get(crew);
  if (plans) return plans;
  plans = new Map();
  const needed = new Set(Object.values(crew.roles).flatMap(({ needs }) => needs));
  for (const role of calleesFirst(crew)) {
    const waiting = role.outcomes.filter(({ needs }) => needs?.length);
    const calls = waiting.length > 0 ? callsFrom(crew, role, plans) : [];
    for (const outcome of waiting) {
      const needs = (outcome.needs ?? []).filter((fact) => Object.hasOwn(crew.facts, fact));
      const unlisted = ({ gives }: Call): string[] =>
        gives.filter((fact) => needed.has(fact) && !needs.includes(fact));
      const simplestFirst = calls.toSorted(
        (a, b) => unlisted(a).length - unlisted(b).length || a.gives.length - b.gives.length,
      );
      plans.set(outcome, plan(role, needs, simplestFirst, unlisted));
    }
  }
  planned.set(crew, plans);
  return plans;
}

/** Works backwards: the last call gives a need and drops none, and the calls before it only have to meet the rest. */
function plan(role: Role, needs: string[], calls: Call[], unlistedBy: (call: Call) => string[]): CallPlan {
  const result: CallPlan = { role, calls: [], missing: needs, unlisted: [] };
  const given = new Set(calls.flatMap(({ gives }) => gives));
  const isMissing = (fact: string): boolean => given.has(fact) && result.missing.includes(fact);
  for (;;) {
    const call = calls.find(({ gives, drops }) => gives.some(isMissing) && !drops.some(isMissing));
    if (!call) return result;
    result.calls.unshift({ ...call, gives: call.gives.filter(isMissing) });
    result.unlisted = [...new Set([...result.unlisted, ...unlistedBy(call)])];
    result.missing = result.missing.filter((fact) => !call.gives.includes(fact));
  }
}

function callsFrom(crew: Crew, role: Role, plans: ReadonlyMap<Outcome, CallPlan>): Call[] {
  const all = Object.keys(crew.facts);
  return role.calls.flatMap((helper) =>
    (findRole(crew, helper) as Role).outcomes
      .filter(({ to }) => to === INVOKER)
      .map((outcome) => {
        const droppedInside = new Set(plans.get(outcome)?.calls.flatMap(({ drops }) => drops));
        const after = (facts: readonly string[]): readonly string[] => {
          const { run } = step(crew, { role: role.name, facts, taken: {} }, { kind: "call", name: helper });
          const ready = [...run.facts.filter((fact) => !droppedInside.has(fact)), ...(outcome.needs ?? [])];
          return step(crew, { ...run, facts: ready }, { kind: "outcome", name: outcome.name }).run.facts;
        };
        const kept = new Set(after(all));
        return {
          helper,
          outcome: outcome.name,
          gives: after([]),
          drops: all.filter((fact) => !kept.has(fact)),
        };
      }),
  );
}

/** These moves, with the calls that open each closed outcome put in before it. */
export function withRequiredCalls(crew: Crew, start: Run | undefined, moves: readonly Move[]): Move[] {
  const made: Move[] = [];
  const todo: ((Move & { isPlanned?: true }) | Call)[] = moves.toReversed();
  let run = start;
  for (let next = todo.pop(); next; next = todo.pop()) {
    if ("helper" in next) {
      if (!next.gives.every((fact) => run?.facts.includes(fact)))
        todo.push({ kind: "outcome", name: next.outcome }, { kind: "call", name: next.helper });
      continue;
    }
    const { isPlanned, ...move } = next;
    const result = step(crew, run, move);
    if (run && result.blockedBy && !isPlanned && made.length < moves.length + MAX_ADDED_MOVES) {
      const outcome = findRole(crew, run.role)?.outcomes.find(({ name }) => name === move.name) as Outcome;
      todo.push({ ...move, isPlanned: true }, ...(callPlans(crew).get(outcome)?.calls.toReversed() ?? []));
    } else {
      made.push(move);
      run = result.run;
    }
  }
  return made;
}
