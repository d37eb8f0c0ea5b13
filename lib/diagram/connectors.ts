import { edgeLabel, type GraphEdge, type GraphNode } from "../crew/graph.ts";
import { labelOf } from "./drawing.ts";
import type { Approach, End } from "./station.ts";

/** A line between stations. The library gets each from left to right, so that it has no cycle to break. */
export interface Connector {
  edge: GraphEdge;
  left: End;
  right: End;
  isReversed: boolean;
}

/** Decides how each edge meets its two stations. Earlier edges get the level approaches. */
export function connectorsOf(
  edges: readonly GraphEdge[],
  spine: readonly GraphEdge[],
  heads: readonly GraphNode[],
  hosts: ReadonlyMap<string, string>,
): Connector[] {
  const positionOf = (node: string): number => heads.findIndex(({ id }) => id === (hosts.get(node) ?? node));
  const onSpine = new Set(spine.flatMap(({ from, to }) => [from, to]));
  const takenSides = new Set<string>();

  const approachOf = (edge: GraphEdge, isSource: boolean, facing: End["facing"]): Approach => {
    const [node, other] = isSource ? [edge.from, edge.to] : [edge.to, edge.from];
    if (edge.kind === "call") return isSource ? "trunk" : hosts.has(node) ? "callee" : "low";
    if (hosts.has(edge.from) || node === other) return isSource ? "row" : "low";
    if (edge.kind === "handoff" && !isSource) return facing === "WEST" ? "low" : "arc";
    const skips = onSpine.has(node) && onSpine.has(other) && !spine.includes(edge);
    if (skips || takenSides.has(`${facing} ${node}`)) return "arc";
    takenSides.add(`${facing} ${node}`);
    return "level";
  };

  return edges.map((edge) => {
    const distance = positionOf(edge.to) - positionOf(edge.from);
    const endOf = (isSource: boolean, facing: End["facing"]): End => ({
      node: isSource ? edge.from : edge.to,
      approach: approachOf(edge, isSource, facing),
      facing,
      // A role off the spine stands above the arcs that run along it.
      span: Math.abs(distance) + (onSpine.has(isSource ? edge.to : edge.from) ? 0 : heads.length),
    });
    const isReversed = distance < 0;
    const [left, right] = [endOf(!isReversed, "EAST"), endOf(isReversed, distance === 0 ? "EAST" : "WEST")];
    if (edge.outcome) (right.approach === "row" ? right : left).label = labelOf(edgeLabel(edge));
    return { edge, left, right, isReversed };
  });
}
