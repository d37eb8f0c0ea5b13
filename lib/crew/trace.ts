import { list } from "../base/words.ts";
import type { Crew } from "./crew.ts";
import { type Edge, isReturn } from "./states.ts";
import { type Run, step } from "./step.ts";

/** A run as a finding carries it: the roles it enters, and each move in words with the facts it gains and loses. */
export function describeRun(crew: Crew, edges: readonly Edge[]): { trace: string[]; steps: string[] } {
  let run: Run | undefined;
  const steps = edges.map((edge) => {
    const before = run?.facts ?? [];
    run = step(crew, run, edge.move).run;
    const after = run.facts;
    const gained = after.filter((fact) => !before.includes(fact));
    const lost = before.filter((fact) => !after.includes(fact));
    const changes = [
      gained.length > 0 && `gains ${list(gained)}`,
      lost.length > 0 && `loses ${list(lost)}`,
    ].filter(Boolean);
    return describeEdge(edge) + (changes.length > 0 ? ` (${changes.join(", ")})` : "");
  });
  return { trace: edges.map(({ to }) => to.role), steps };
}

function describeEdge(edge: Edge): string {
  const { from, to, move } = edge;
  if (move.kind === "start") return `start at ${to.role}`;
  if (move.kind === "call") return `${from.role} calls ${to.role}`;
  return `${from.role}: ${move.name} → ${isReturn(edge) ? "back to " : ""}${to.role}`;
}
