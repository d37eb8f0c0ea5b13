import { calleesFirst } from "./calls.ts";
import type { Crew } from "./crew.ts";
import { type Edge, runAt, type State } from "./states.ts";
import { step } from "./step.ts";

export interface UnmetNeed {
  role: string;
  fact: string;
  /** A shortest run that enters the role without the fact, less the calls that its outcomes require. */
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
  returns: Effect[];
}

interface Effects {
  /** The effects of the edges out of each state. */
  out: Effect[][];
  /** The called roles that make calls of their own, innermost first. */
  nested: State[];
}

function effectsOf(crew: Crew, states: readonly State[]): Effects {
  const voidable = crew.powers.flatMap(({ voids }) => voids);
  const effectOf = (edge: Edge, caller?: string): Effect => {
    // A run can always meet an outcome's own needs first: see required-calls.ts.
    const { needs = [], voids = [] } = edge.outcome ?? {};
    const all = [...voidable, ...voids];
    const bare = step(crew, runAt(edge.from, needs, caller), edge.move);
    const full = all.length > 0 ? step(crew, runAt(edge.from, all, caller), edge.move) : bare;
    return {
      edge,
      gives: bare.run.facts,
      drops: all.filter((fact) => !full.run.facts.includes(fact)),
      unmetWithout: bare.unmet,
      unmetWith: full.unmet.filter((fact) => all.includes(fact)),
      returns: edge.returns.map((back) => effectOf(back, edge.from.role)),
    };
  };
  const called = new Map(states.filter(({ isCalled }) => isCalled).map((state) => [state.role, state]));
  return {
    out: states.map(({ out }) => out.map((edge) => effectOf(edge))),
    nested: calleesFirst(crew).flatMap(({ name, calls }) => (calls.length > 0 && called.get(name)) || []),
  };
}

/** A run, as its last few edges and the run before them. */
interface Path {
  before: Path | undefined;
  edges: readonly Edge[];
  length: number;
}

/** One way onward from a state: `lead`, then `last`, before which the fact is `held` or not. */
type Visitor = (lead: readonly Edge[], last: Effect, held: boolean) => void;

const NO_EDGES: readonly Edge[] = [];

/**
 * Searches, shortest first, the pairs of a state and whether `fact` holds there: twice the states, never sets of facts
 * or chains of callers. A pair is numbered `2 * state + held`. Gives a shortest run to each pair that matters.
 */
function search(
  { out, nested }: Effects,
  fact: string,
  onUnmet?: (role: string, path: Path) => void,
): (Path | undefined)[] {
  const holdsAfter = ({ gives, drops }: Effect, held: boolean): boolean =>
    held ? !drops.includes(fact) : gives.includes(fact);

  // A call counts as one way onward, up to its return. Calls made inside it matter only if they lose the fact.
  const losses = new Map<State, Edge[]>();
  const visitReturns = (call: Effect, held: boolean, visit: Visitor): void => {
    const loss = losses.get(call.edge.to);
    for (const back of call.returns) {
      visit([call.edge], back, holdsAfter(call, held));
      if (loss) visit([call.edge, ...loss], back, false);
    }
  };
  for (const state of nested) {
    for (const call of out[state.index] as Effect[]) {
      visitReturns(call, true, (lead, last, held) => {
        const isShorter = lead.length + 1 < (losses.get(state)?.length ?? Infinity);
        if (isShorter && !holdsAfter(last, held)) losses.set(state, [...lead, last.edge]);
      });
    }
  }

  const paths = new Array<Path | undefined>(out.length * 2);
  let before: Path = { before: undefined, edges: NO_EDGES, length: 0 };
  paths[0] = before;
  const byLength: (number[] | undefined)[] = [[0]];
  const visit: Visitor = (lead, last, held) => {
    const { edge } = last;
    const length = before.length + lead.length + 1;
    if (onUnmet && (held ? last.unmetWith : last.unmetWithout).includes(fact))
      onUnmet(edge.to.role, { before, edges: [...lead, edge], length });
    const pair = edge.to.index * 2 + Number(holdsAfter(last, held));
    if (length >= (paths[pair]?.length ?? Infinity)) return;
    paths[pair] = { before, edges: [...lead, edge], length };
    byLength[length] ??= [];
    byLength[length].push(pair);
  };
  for (let length = 0; length < byLength.length; length++) {
    for (const pair of byLength[length] ?? []) {
      before = paths[pair] as Path;
      if (before.length < length) continue;
      for (const effect of out[pair >> 1] as Effect[]) {
        visit(NO_EDGES, effect, pair % 2 === 1);
        if (effect.returns.length > 0) visitReturns(effect, pair % 2 === 1, visit);
      }
    }
  }
  return paths;
}

function edgesOf(last: Path): Edge[] {
  const parts: (readonly Edge[])[] = [];
  for (let path: Path | undefined = last; path; path = path.before) parts.push(path.edges);
  return parts.reverse().flat();
}

/** Each role and declared fact for which some run enters the role without the fact. */
export function unmetNeeds(crew: Crew, states: readonly State[]): UnmetNeed[] {
  const effects = effectsOf(crew, states);
  const needed = new Set(Object.values(crew.roles).flatMap(({ needs }) => needs));
  return Object.keys(crew.facts)
    .filter((fact) => needed.has(fact))
    .flatMap((fact) => {
      const byRole = new Map<string, Path>();
      search(effects, fact, (role, path) => {
        if (path.length < (byRole.get(role)?.length ?? Infinity)) byRole.set(role, path);
      });
      return [...byRole].map(([role, path]) => ({ role, fact, run: edgesOf(path) }));
    });
}

/** For each role that is reached, the facts that every run holds once it has entered that role. */
export function certainFacts(crew: Crew, states: readonly State[]): Record<string, string[]> {
  const effects = effectsOf(crew, states);
  const certain = new Map(states.slice(1).map(({ role }): [string, string[]] => [role, []]));
  for (const fact of Object.keys(crew.facts)) {
    const paths = search(effects, fact);
    const lacking = new Set(states.filter(({ index }) => paths[index * 2]).map(({ role }) => role));
    for (const [role, facts] of certain) if (!lacking.has(role)) facts.push(fact);
  }
  return Object.fromEntries(certain);
}
