import { list } from "../base/words.ts";
import type { Crew } from "./crew.ts";
import { withRequiredCalls } from "./required-calls.ts";
import type { Edge } from "./states.ts";
import { type Move, type Run, step } from "./step.ts";

/** A run as a finding carries it: the roles it enters, and each move in words with the facts it gains and loses. */
export function describeRun(crew: Crew, edges: readonly Edge[]): { trace: string[]; steps: string[] } {
  const moves = edges.map(({ move }) => move);
  const trace: string[] = [];
  let run: Run | undefined;
  const steps = withRequiredCalls(crew, undefined, moves).map((move) => {
    const [before, after] = [run, step(crew, run, move).run];
    run = after;
    trace.push(after.role);
    const gained = after.facts.filter((fact) => !before?.facts.includes(fact));
    const lost = before?.facts.filter((fact) => !after.facts.includes(fact)) ?? [];
    const changes = [
      gained.length > 0 && `gains ${list(gained)}`,
      lost.length > 0 && `loses ${list(lost)}`,
    ].filter(Boolean);
    return describeMove(move, before, after) + (changes.length > 0 ? ` (${changes.join(", ")})` : "");
  });
  return { trace, steps };
}

function describeMove({ kind, name }: Move, before: Run | undefined, { role }: Run): string {
  if (!before) return `start at ${role}`;
  if (kind === "call") return `${before.role} calls ${role}`;
  return `${before.role}: ${name} → ${before.caller === role ? "back to " : ""}${role}`;
}
