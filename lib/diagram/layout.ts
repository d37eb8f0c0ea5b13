import { count } from "../base/words.ts";
import type { Graph } from "../crew/graph.ts";
import { isLegible } from "./clusters.ts";
import { type Drawing, moved } from "./drawing.ts";
import { layOutFlow } from "./flow-layout.ts";
import { layOutMentions } from "./mention-layout.ts";
import { isMentionGraph, overview, part } from "./views.ts";

/** Far past what anyone can read, and where laying out starts to take seconds. */
const MAX_ROLES = 60;
const MAX_LINES = 120;
const CLUSTER_GAP = 56;

/** Places as much of a graph as can be read. `note` says what was left out. */
export async function layOut(graph: Graph): Promise<Drawing & { note?: string }> {
  if (!isMentionGraph(graph)) return layOutCrew(graph);
  const parts = isLegible(graph) ? [graph] : overview(graph);
  const drawing = stacked(await Promise.all(parts.map(layOutMentions)));
  return { ...drawing, note: noteOf(graph, drawing, "skill", "mention") };
}

async function layOutCrew(graph: Graph): Promise<Drawing & { note?: string }> {
  const first = graph.nodes.slice(0, MAX_ROLES).map(({ id }) => id);
  const { nodes, edges } = part(graph, first, graph.nodes.length);
  const order = ["main", "call", "handoff", "back"];
  const lines = order.flatMap((wanted) => edges.filter(({ kind }) => kind === wanted));
  const dropped = new Set(lines.slice(MAX_LINES));
  const drawing = await layOutFlow({ nodes, edges: edges.filter((edge) => !dropped.has(edge)) });
  return { ...drawing, note: noteOf(graph, drawing, "role", "hand-off") };
}

function noteOf(graph: Graph, { shapes, lines }: Drawing, node: string, edge: string): string | undefined {
  if (graph.edges.length === 0 && shapes.length === 0) return "No skill mentions another.";
  const nodes = graph.nodes.length - shapes.length + (graph.omitted ?? 0);
  const edges = graph.edges.length - lines.reduce((sum, { replies }) => sum + 1 + replies.length, 0);
  const missing = [nodes > 0 && count(nodes, `more ${node}`), edges > 0 && count(edges, `more ${edge}`)];
  return nodes + edges > 0 ? `Not shown: ${missing.filter(Boolean).join(" and ")}.` : undefined;
}

function stacked(drawings: readonly Drawing[]): Drawing {
  const whole: Drawing = { width: 0, height: 0, shapes: [], lines: [] };
  for (const { width, height, shapes, lines } of drawings) {
    const by = { x: 0, y: whole.height && whole.height + CLUSTER_GAP };
    whole.shapes.push(...shapes.map((shape) => moved(shape, by)));
    whole.lines.push(...lines.map((line) => ({ ...line, points: line.points.map((at) => moved(at, by)) })));
    whole.width = Math.max(whole.width, width);
    whole.height = by.y + height;
  }
  return whole;
}
