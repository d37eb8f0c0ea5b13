import { DONE } from "./crew.ts";
import { type Edge, type State, shortestRunTo } from "./states.ts";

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
  for (const state of states.filter((state) => state.index === 0 || canFinish.has(state))) {
    for (const edge of state.out) {
      const { role } = edge.to;
      if (canFinish.has(edge.to) || byRole.has(role)) continue;
      const behind = new Set([edge.to]);
      for (const { out } of behind) for (const { to } of out) behind.add(to);
      const trapped = [...new Set([...behind].map((state) => state.role))];
      byRole.set(role, { role, run: [...shortestRunTo(state), edge], trapped });
    }
  }
  return [...byRole.values()];
}
