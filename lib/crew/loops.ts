import { type Edge, type State, shortestRunTo } from "./states.ts";

export interface Loop {
  /** A shortest run to the cycle. */
  approach: Edge[];
  cycle: Edge[];
}

/** A crew can have very many cycles, and fixing the first few usually fixes the rest. */
const MAX_LOOPS = 10;

/** Cycles with no `limit` or `manual`, shortest first. Each is still there once the last edge of those before it has a limit. */
export function unboundedLoops(states: readonly State[]): Loop[] {
  const edges = states.flatMap(({ out }) => out);
  let free = new Set(edges.filter((edge) => !edge.outcome?.limit && !edge.outcome?.manual));
  const loops: Loop[] = [];
  while (loops.length < MAX_LOOPS) {
    free = withoutAcyclicStart(states, free);
    const loop = shortestLoop(states, free);
    if (!loop) break;
    loops.push(loop);
    const last = loop.cycle.at(-1) as Edge;
    // A role that is both an entry and called has each outcome twice.
    for (const edge of free)
      if (edge === last || (edge.outcome && edge.outcome === last.outcome)) free.delete(edge);
  }
  return loops;
}

/** Peels off the states that no edge enters, as a topological sort does. A valid crew has nothing left. */
function withoutAcyclicStart(states: readonly State[], edges: ReadonlySet<Edge>): Set<Edge> {
  const left = new Set(edges);
  const entering = states.map(({ into }) => into.filter((edge) => left.has(edge)).length);
  const peeled = states.filter(({ index }) => entering[index] === 0);
  for (const { out } of peeled) {
    for (const edge of out) {
      if (left.delete(edge) && --(entering[edge.to.index] as number) === 0) peeled.push(edge.to);
    }
  }
  return left;
}

function shortestLoop(states: readonly State[], edges: ReadonlySet<Edge>): Loop | undefined {
  let best: Loop | undefined;
  let bound = Number.POSITIVE_INFINITY;
  for (const state of edges.size > 0 ? states : []) {
    const cycle = shortestCycle(state, edges, bound - state.depth);
    if (cycle) [best, bound] = [{ approach: shortestRunTo(state), cycle }, state.depth + cycle.length];
  }
  return best;
}

function shortestCycle(start: State, edges: ReadonlySet<Edge>, shorterThan: number): Edge[] | undefined {
  const arrivals = new Map<State, Edge>();
  let frontier = [start];
  for (let length = 1; length < shorterThan && frontier.length > 0 && !arrivals.has(start); length++) {
    const next: State[] = [];
    for (const edge of frontier.flatMap(({ out }) => out)) {
      if (!edges.has(edge) || arrivals.has(edge.to)) continue;
      arrivals.set(edge.to, edge);
      next.push(edge.to);
    }
    frontier = next;
  }
  const cycle: Edge[] = [];
  for (let edge = arrivals.get(start); edge; edge = edge.from === start ? undefined : arrivals.get(edge.from))
    cycle.push(edge);
  return cycle.length > 0 ? cycle.reverse() : undefined;
}
