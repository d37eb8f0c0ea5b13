import { DONE } from "./crew.ts";
import type { Edge, State } from "./states.ts";

export interface DeadEnd {
  role: string;
  /** A shortest run that enters the role for good. */
  run: Edge[];
  /** The roles among which the run then stays. */
  trapped: string[];
}

/** The roles at which runs first lose every way to `done`. The roles behind them are no better off, and are not repeated. */
export function deadEnds(states: readonly State[]): DeadEnd[] {
  const canFinish = new Set(states.filter(({ role }) => role === DONE));
  for (const state of canFinish) for (const { from } of state.into) canFinish.add(from);

  const byRole = new Map<string, DeadEnd>();
  const arrivals = new Map<State, Edge | undefined>([[states[0] as State, undefined]]);
  for (const state of arrivals.keys()) {
    for (const edge of state.out) {
      const { role } = edge.to;
      // A role that can return is as well off as its caller.
      if (canFinish.has(edge.to) || edge.returns.length > 0) {
        if (!arrivals.has(edge.to)) arrivals.set(edge.to, edge);
      } else if (!byRole.has(role)) {
        const run: Edge[] = [];
        for (let last: Edge | undefined = edge; last; last = arrivals.get(last.from)) run.push(last);
        const behind = new Set([edge.to]);
        for (const { out } of behind) for (const { to } of out) behind.add(to);
        const trapped = [...new Set([...behind].map((state) => state.role))];
        byRole.set(role, { role, run: run.reverse(), trapped });
      }
    }
  }
  return [...byRole.values()];
}
