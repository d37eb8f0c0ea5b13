import type { Graph } from "../crew/graph.ts";
import { adjacency, clustersOf, MAX_SKILLS } from "./clusters.ts";

const MAX_CLUSTERS = 12;

export const isMentionGraph = ({ nodes }: Graph): boolean => nodes.every(({ kind }) => kind === "skill");

/** A node, its edges and the nodes at their other ends. `omitted` counts the neighbours that did not fit. */
export function neighbourhood(graph: Graph, id: string): Graph {
  const edges = graph.edges.filter(({ from, to }) => from === id || to === id);
  // Calls last, so that a crowd of supporting roles does not push out a hand-off.
  const ranked = edges
    .filter(({ kind }) => kind !== "return")
    .sort((a, b) => Number(a.kind === "call") - Number(b.kind === "call"));
  const targets = ranked.filter(({ from }) => from === id).map(({ to }) => to);
  const sources = ranked.filter(({ to }) => to === id).map(({ from }) => from);
  // In turns, so that a crowd on one side does not push out the other.
  const near = [...new Set([id, ...ranked.flatMap((_, turn) => [targets[turn] ?? id, sources[turn] ?? id])])];
  return part({ nodes: graph.nodes, edges }, near.slice(0, MAX_SKILLS), near.length);
}

/**
 * A crew whole. Of a mention graph, the largest clusters of connected skills, largest first, where `omitted` counts
 * the skills outside a cluster that are connected to it.
 */
export function overview(graph: Graph): Graph[] {
  if (!isMentionGraph(graph)) return [graph];
  const near = adjacency(graph);
  const labels = new Map(graph.nodes.map(({ id, label }) => [id, label]));
  // Mirrors and translations repeat a cluster name for name.
  const distinct = new Map<string, string[]>();
  for (const ids of clustersOf(graph)) {
    const names = JSON.stringify(ids.map((id) => labels.get(id)).sort());
    if (!distinct.has(names)) distinct.set(names, ids);
  }
  return [...distinct.values()]
    .slice(0, MAX_CLUSTERS)
    .map((ids) => part(graph, ids, new Set(ids.flatMap((id) => [...(near.get(id) ?? [])])).size));
}

/** These nodes, out of `total` that belong in the picture, and the edges among them. */
export function part({ nodes, edges }: Graph, ids: readonly string[], total: number): Graph {
  const kept = new Set(ids);
  return {
    nodes: nodes.filter(({ id }) => kept.has(id)),
    edges: edges.filter(({ from, to }) => kept.has(from) && kept.has(to)),
    ...(total > kept.size && { omitted: total - kept.size }),
  };
}
