import type { GraphEdge, GraphNode } from "../crew/graph.ts";

/** The longest run of unbounded hand-offs, from the entry if it is in view. Nodes come in flow order. */
export function spineOf(nodes: readonly GraphNode[], edges: readonly GraphEdge[]): GraphEdge[] {
  const longest = new Map<string, GraphEdge[]>();
  // Backwards, so that a cycle in an unproved crew is cut where it turns back.
  for (const { id } of nodes.toReversed()) {
    const runs = edges.flatMap((edge) => {
      const rest = edge.from === id && edge.kind === "main" && longest.get(edge.to);
      return rest ? [[edge, ...rest]] : [];
    });
    longest.set(id, firstLongest(runs));
  }
  const entries = nodes.filter(({ entry }) => entry);
  const from = (starts: readonly GraphNode[]): GraphEdge[] =>
    firstLongest(starts.map(({ id }) => longest.get(id) ?? []));
  return from(entries).length > 0 ? from(entries) : from(nodes);
}

const firstLongest = (runs: GraphEdge[][]): GraphEdge[] =>
  runs.reduce((best, run) => (run.length > best.length ? run : best), []);
