import { type Crew, findRole, INVOKER, type Outcome } from "./crew.ts";
import { type Move, movesFrom, type Run, step } from "./step.ts";

/** A role that some run enters. The chain of callers is not part of it, as there can be exponentially many. */
export interface State {
  index: number;
  role: string;
  /** A supporting role that is also an entry has a state for each way in. */
  isCalled: boolean;
  /** The last edge of a shortest run to here. Absent for the state before any run. */
  via: Edge | undefined;
  /** The length of that run. */
  depth: number;
  out: Edge[];
  into: Edge[];
}

/** One move between two states. */
export interface Edge {
  from: State;
  to: State;
  move: Move;
  outcome: Outcome | undefined;
  /** For a call, the ways back to this caller. They are in no state's `out` or `into`. */
  returns: Edge[];
}

/** Every state that a run can reach, nearest first. The first is the state before any run starts. */
export function explore(crew: Crew): State[] {
  const states: State[] = [];
  const byKey = new Map<string, State>();
  const reach = (role: string, isCalled: boolean): State => {
    const key = isCalled ? `${role}\n` : role;
    let state = byKey.get(key);
    if (!state) {
      state = { index: states.length, role, isCalled, via: undefined, depth: 0, out: [], into: [] };
      byKey.set(key, state);
      states.push(state);
    }
    return state;
  };

  reach("", false);
  for (const from of states) {
    const run = runAt(from, []);
    const outcomes = findRole(crew, from.role)?.outcomes;
    for (const move of movesFrom(crew, run)) {
      const outcome = move.kind === "outcome" ? outcomes?.find(({ name }) => name === move.name) : undefined;
      if (from.isCalled && outcome?.to === INVOKER) continue;
      const to = reach(step(crew, run, move).run.role, move.kind === "call");
      const edge = { from, to, move, outcome, returns: to.isCalled ? returnsOf(crew, to, from) : [] };
      from.out.push(edge);
      to.into.push(edge);
      if (!to.via) [to.via, to.depth] = [edge, from.depth + 1];
    }
  }
  return states;
}

function returnsOf(crew: Crew, from: State, to: State): Edge[] {
  return (findRole(crew, from.role)?.outcomes ?? [])
    .filter((outcome) => outcome.to === INVOKER)
    .map((outcome) => ({ from, to, move: { kind: "outcome", name: outcome.name }, outcome, returns: [] }));
}

/** A run that is in a state and holds these facts. */
export function runAt({ index, role }: State, facts: readonly string[], caller?: string): Run | undefined {
  return index === 0 ? undefined : { role, caller, facts, taken: {} };
}

export function shortestRunTo(state: State): Edge[] {
  const edges: Edge[] = [];
  for (let edge = state.via; edge; edge = edge.from.via) edges.push(edge);
  return edges.reverse();
}
