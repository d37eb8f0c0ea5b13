import type { Graph } from "../crew/graph.ts";

/** Past either of these, a picture of mentions turns into a tangle. */
export const MAX_SKILLS = 16;
const MAX_LINES = 26;

interface Cluster {
  ids: string[];
  lines: number;
}

/** Each node's neighbours, whichever way the edges point. */
export function adjacency({ nodes, edges }: Graph): Map<string, Set<string>> {
  const near = new Map(nodes.map(({ id }) => [id, new Set<string>()]));
  for (const { from, to } of edges) {
    near.get(from)?.add(to);
    near.get(to)?.add(from);
  }
  return near;
}

export function isLegible(graph: Graph): boolean {
  const ends = [...adjacency(graph).values()].reduce((sum, { size }) => sum + size, 0);
  return graph.nodes.length <= MAX_SKILLS && ends <= 2 * MAX_LINES;
}

/** Groups of connected nodes, largest first. The closest ties are joined first, for as long as a group stays legible. */
export function clustersOf(graph: Graph): string[][] {
  const near = adjacency(graph);
  const around = (id: string): Set<string> => near.get(id) as Set<string>;
  const ties = graph.edges
    .map(({ from, to }) => ({ from, to, closeness: closeness(around(from), around(to)) }))
    .sort((a, b) => b.closeness - a.closeness);
  const clusters = new Map(graph.nodes.map(({ id }): [string, Cluster] => [id, { ids: [id], lines: 0 }]));
  for (const { from, to } of ties) {
    const [a, b] = [clusters.get(from), clusters.get(to)] as [Cluster, Cluster];
    if (a === b || a.ids.length + b.ids.length > MAX_SKILLS) continue;
    const across = a.ids.flatMap((id) => b.ids.filter((other) => around(id).has(other))).length;
    const joined = { ids: [...a.ids, ...b.ids], lines: a.lines + b.lines + across };
    if (joined.lines <= MAX_LINES) for (const id of joined.ids) clusters.set(id, joined);
  }
  return [...new Set(clusters.values())]
    .filter(({ lines }) => lines > 0)
    .sort((a, b) => b.ids.length - a.ids.length || b.lines - a.lines)
    .map(({ ids }) => ids);
}

/** The share of their neighbours that two adjacent nodes have in common, themselves included. */
function closeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const [few, many] = a.size < b.size ? [a, b] : [b, a];
  const shared = [...few].filter((id) => many.has(id)).length;
  return (shared + 2) / (a.size + b.size - shared);
}
