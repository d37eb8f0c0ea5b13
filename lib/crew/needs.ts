import type { Crew } from "./crew.ts";
import { type Edge, runAt, type State } from "./states.ts";
import { step } from "./step.ts";

export interface UnmetNeed {
  role: string;
  fact: string;
  /** A shortest run that enters the role without the fact. */
  run: Edge[];
}

/** What an edge does to any fact. Facts are independent, so `step` on none and on all of them tells everything. */
interface Effect {
  edge: Edge;
  /** Held afterwards, whether or not held before. */
  gives: readonly string[];
  /** Not held afterwards, whether or not held before. */
  drops: readonly string[];
  /** Unmet on entry if not held before. */
  unmetWithout: readonly string[];
  /** Unmet on entry even if held before, because the outcome voids them. */
  unmetWith: readonly string[];
}

/** The effects of the edges out of each state. */
function effectsOf(crew: Crew, states: readonly State[]): Effect[][] {
  const voidable = crew.powers.flatMap(({ voids }) => voids);
  return states.map((state) =>
    state.out.map((edge) => {
      const all = [...voidable, ...(edge.outcome?.voids ?? [])];
      const bare = step(crew, runAt(state, []), edge.move);
      const full = all.length > 0 ? step(crew, runAt(state, all), edge.move) : bare;
      return {
        edge,
        gives: bare.run.facts,
        drops: all.filter((fact) => !full.run.facts.includes(fact)),
        unmetWithout: bare.unmet,
        unmetWith: full.unmet.filter((fact) => all.includes(fact)),
      };
    }),
  );
}

/**
 * Searches, breadth first, the pairs of a state and whether `fact` holds there: twice the states, never sets of facts.
 * A pair is numbered `2 * state + held`. Gives the pairs that were reached.
 */
function search(
  effects: Effect[][],
  fact: string,
  onUnmet?: (edge: Edge, runUpTo: () => Edge[]) => void,
): number[] {
  const arrivals = new Array<Edge | undefined>(effects.length * 2);
  const parents = new Int32Array(effects.length * 2);
  const runUpTo = (pair: number): Edge[] => {
    const edges: Edge[] = [];
    for (let at = pair; at !== 0; at = parents[at] as number) edges.push(arrivals[at] as Edge);
    return edges.reverse();
  };
  const queue = [0];
  for (const pair of queue) {
    const held = pair % 2 === 1;
    for (const { edge, gives, drops, unmetWith, unmetWithout } of effects[pair >> 1] as Effect[]) {
      if (onUnmet && (held ? unmetWith : unmetWithout).includes(fact)) onUnmet(edge, () => runUpTo(pair));
      const next = edge.to.index * 2 + Number(held ? !drops.includes(fact) : gives.includes(fact));
      if (arrivals[next]) continue;
      arrivals[next] = edge;
      parents[next] = pair;
      queue.push(next);
    }
  }
  return queue;
}

/** Each role and declared fact for which some run enters the role without the fact. */
export function unmetNeeds(crew: Crew, states: readonly State[]): UnmetNeed[] {
  const effects = effectsOf(crew, states);
  const needed = new Set(Object.values(crew.roles).flatMap(({ needs }) => needs));
  return Object.keys(crew.facts)
    .filter((fact) => needed.has(fact))
    .flatMap((fact) => {
      const byRole = new Map<string, UnmetNeed>();
      search(effects, fact, (edge, runUpTo) => {
        const { role } = edge.to;
        if (!byRole.has(role)) byRole.set(role, { role, fact, run: [...runUpTo(), edge] });
      });
      return [...byRole.values()];
    });
}

/** For each role that is reached, the facts that every run holds once it has entered that role. */
export function certainFacts(crew: Crew, states: readonly State[]): Record<string, string[]> {
  const effects = effectsOf(crew, states);
  const certain = new Map(states.slice(1).map(({ role }): [string, string[]] => [role, []]));
  for (const fact of Object.keys(crew.facts)) {
    const lacking = new Set(
      search(effects, fact).flatMap((pair) => (pair % 2 === 0 ? states[pair >> 1]?.role : [])),
    );
    for (const [role, facts] of certain) if (!lacking.has(role)) facts.push(fact);
  }
  return Object.fromEntries(certain);
}
