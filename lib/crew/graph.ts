import { mentionGraph } from "../skill/mentions.ts";
import type { Skill } from "../skill/skill.ts";
import { requiredCallees } from "./calls.ts";
import { type Crew, DONE, INVOKER, type Outcome, type Role } from "./crew.ts";
import { inFlowOrder } from "./wording.ts";

export interface GraphNode {
  id: string;
  label: string;
  /** `skill` is a skill with no contract, or one that is always loaded. */
  kind: "core" | "supporting" | "done" | "skill";
  entry?: true;
}

export interface GraphEdge {
  from: string;
  to: string;
  /**
   * `main`: a hand-off between core roles with no bound. `back`: one with a limit or for a person to choose.
   * `handoff`: from a supporting role to a core role or `done`, or from an `always` skill to an entry.
   * `return`: to a caller.
   */
  kind: "main" | "back" | "handoff" | "call" | "return" | "mention";
  outcome?: string;
  when?: string;
  limit?: number;
  manual?: true;
  /** What must be true before the outcome can be taken. */
  needs?: string[];
  /** A call without which one of the caller's outcomes stays closed. */
  required?: true;
}

/** Nodes and labelled edges, with no renderer attached. */
export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** How many nodes that belong in this view were left out to keep it legible. */
  omitted?: number;
}

export function flowGraph(crew: Crew): Graph {
  const roles = inFlowOrder(crew);
  const nodes = roles.map(
    ({ name, title, kind }): GraphNode => ({
      id: name,
      label: title,
      kind: kind === "always" ? "skill" : kind,
      ...(crew.entry.includes(name) && { entry: true }),
    }),
  );
  const edges = roles.flatMap((role) => [
    ...role.outcomes.flatMap((outcome) => outcomeEdges(role, outcome)),
    ...callEdges(crew, role),
  ]);
  if (edges.some(({ to }) => to === DONE)) nodes.push({ id: DONE, label: "Done", kind: "done" });
  return { nodes, edges };
}

function callEdges(crew: Crew, role: Role): GraphEdge[] {
  const required = requiredCallees(crew, role);
  return role.calls.map((to) => ({
    from: role.name,
    to,
    kind: "call",
    ...(required.includes(to) && { required: true }),
  }));
}

function outcomeEdges(role: Role, { name, to, when, limit, manual, needs }: Outcome): GraphEdge[] {
  const details = {
    outcome: name,
    when,
    ...(limit && { limit }),
    ...(manual && { manual }),
    ...(needs?.length && { needs }),
  };
  if (to === INVOKER)
    return role.invokedBy.map((caller) => ({ from: role.name, to: caller, kind: "return", ...details }));
  const kind = role.kind !== "core" ? "handoff" : limit || manual ? "back" : "main";
  return [{ from: role.name, to, kind, ...details }];
}

/** Who mentions whom, among skills that have no contracts. `idOf` must tell apart skills that share a name. */
export function mentionsGraph(skills: readonly Skill[], idOf: (skill: Skill) => string): Graph {
  return {
    nodes: skills.map((skill) => ({ id: idOf(skill), label: skill.name, kind: "skill" })),
    edges: [...mentionGraph(skills)].flatMap(([from, mentioned]) =>
      mentioned.map((to): GraphEdge => ({ from: idOf(from), to: idOf(to), kind: "mention" })),
    ),
  };
}

/** What stands beside an edge in a drawing. */
export function edgeLabel({ outcome, limit, manual }: GraphEdge): string {
  return [outcome, limit && `≤${limit}`, manual && "(manual)"].filter(Boolean).join(" ");
}
