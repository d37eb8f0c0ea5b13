import Bundled from "elkjs/lib/elk.bundled.js";
import type { ELK, ElkExtendedEdge, ElkNode, LayoutOptions } from "elkjs/lib/elk-api.js";
import type { Point } from "./drawing.ts";

export interface Arrangement {
  width: number;
  height: number;
  /** The corner of each node and the course of each edge, in the order given. */
  corners: Point[];
  routes: Point[][];
}

let elk: ELK | undefined;

/** Lays boxes out in layers, from left to right. */
export async function arrange(
  children: ElkNode[],
  edges: ElkExtendedEdge[],
  options: LayoutOptions,
): Promise<Arrangement> {
  // The package's types describe an ES module, and its code is CommonJS.
  elk ??= new (Bundled as unknown as new () => ELK)();
  const layoutOptions = {
    "elk.algorithm": "layered",
    "elk.direction": "RIGHT",
    "elk.padding": "[top=0,left=0,bottom=0,right=0]",
    ...options,
  };
  const graph: ElkNode = await elk.layout({ id: "graph", layoutOptions, children, edges });
  return {
    width: graph.width ?? 0,
    height: graph.height ?? 0,
    corners: children.map(({ x = 0, y = 0 }) => ({ x, y })),
    routes: edges.map(({ sections = [] }) =>
      sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]),
    ),
  };
}
