import type { Graph } from "../crew/graph.ts";
import { type Drawing, type Line, moved, type Point, shapeOf } from "./drawing.ts";
import { arrange } from "./elk.ts";

const OPTIONS = {
  "elk.edgeRouting": "POLYLINE",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
  "elk.separateConnectedComponents": "false",
  "elk.spacing.nodeNode": "12",
  "elk.spacing.edgeNode": "12",
  "elk.spacing.edgeEdge": "8",
  "elk.layered.spacing.nodeNodeBetweenLayers": "36",
};
const QUICK = {
  "elk.layered.thoroughness": "1",
  "elk.layered.crossingMinimization.greedySwitch.type": "OFF",
};
/** Room on each side of a skill, in which lines run level so that their arrowheads point straight at it. */
const PAD = 10;

/** Skills from left to right, mostly before those that they mention. Two that mention each other share a line. */
export async function layOutMentions({ nodes, edges }: Graph): Promise<Drawing> {
  const shapes = nodes.map(shapeOf);
  const boxId = (node: string): string => `n${nodes.findIndex(({ id }) => id === node)}`;
  const lines: Omit<Line, "points">[] = [];
  for (const edge of edges) {
    const opposite = lines.find(({ edge: { from, to } }) => from === edge.to && to === edge.from);
    if (opposite) opposite.replies.push(edge);
    else lines.push({ edge, replies: [] });
  }
  const { width, height, corners, routes } = await arrange(
    shapes.map(({ node, width, height }) => ({ id: boxId(node.id), width: width + 2 * PAD, height })),
    lines.map(({ edge }, at) => ({ id: `e${at}`, sources: [boxId(edge.from)], targets: [boxId(edge.to)] })),
    // A tree needs no search for the order with the fewest crossings, and most diagrams are one skill's star.
    lines.length < shapes.length ? { ...OPTIONS, ...QUICK } : OPTIONS,
  );
  return {
    width: width - 2 * PAD,
    height,
    shapes: shapes.map((shape, at) => moved(shape, corners[at] as Point)),
    lines: lines.map((line, at) => ({ ...line, points: acrossPadding(routes[at] as Point[]) })),
  };
}

function acrossPadding(route: readonly Point[]): Point[] {
  const [first, last] = [route[0], route.at(-1)] as [Point, Point];
  const step = Math.sign(last.x - first.x) * PAD;
  const points = [moved(first, { x: -step, y: 0 }), ...route, moved(last, { x: step, y: 0 })];
  return points.map((point) => moved(point, { x: -PAD, y: 0 }));
}
