import { type Crew, findRole, INVOKER, type Outcome } from "./crew.ts";
import { type Move, movesFrom, type Run, step } from "./step.ts";

/** A point that some run reaches: a role, and for a supporting role its caller. */
export interface State {
  index: number;
  role: string;
  caller: string | undefined;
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
}

/** Every state that a run can reach, nearest first. The first is the state before any run starts. */
export function explore(crew: Crew): State[] {
  const states: State[] = [];
  const byKey = new Map<string, State>();
  const reach = ({ role, caller }: Pick<Run, "role" | "caller">): State => {
    const key = caller === undefined ? role : `${role}\n${caller}`;
    let state = byKey.get(key);
    if (!state) {
      state = { index: states.length, role, caller, via: undefined, depth: 0, out: [], into: [] };
      byKey.set(key, state);
      states.push(state);
    }
    return state;
  };

  reach({ role: "" });
  for (const from of states) {
    const run = runAt(from, []);
    const outcomes = findRole(crew, from.role)?.outcomes;
    for (const move of movesFrom(crew, run)) {
      const to = reach(step(crew, run, move).run);
      const outcome = move.kind === "outcome" ? outcomes?.find(({ name }) => name === move.name) : undefined;
      const edge = { from, to, move, outcome };
      from.out.push(edge);
      to.into.push(edge);
      if (!to.via) [to.via, to.depth] = [edge, from.depth + 1];
    }
  }
  return states;
}

/** A run that is in a state and holds these facts. */
export function runAt({ index, role, caller }: State, facts: readonly string[]): Run | undefined {
  return index === 0 ? undefined : { role, caller, facts, taken: {} };
}

export function shortestRunTo(state: State): Edge[] {
  const edges: Edge[] = [];
  for (let edge = state.via; edge; edge = edge.from.via) edges.push(edge);
  return edges.reverse();
}

export function isReturn({ outcome }: Edge): boolean {
  return outcome?.to === INVOKER;
}
