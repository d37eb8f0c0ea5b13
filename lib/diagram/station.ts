import type { GraphNode } from "../crew/graph.ts";
import { type Point, type Shape, shapeOf, type TextBox } from "./drawing.ts";

/**
 * How a line meets a station. `level` is straight into the head's side and `low` just beneath that, `arc` over its
 * top, `trunk` down past its callees, `callee` into the side of one, and `row` out along a row beneath the node.
 */
export type Approach = "level" | "low" | "arc" | "trunk" | "callee" | "row";

/** One end of a line between stations. */
export interface End {
  node: string;
  approach: Approach;
  /** The side on which the other end lies. */
  facing: "EAST" | "WEST";
  /** Ranks the ends of a station by how far away the other end is. */
  span: number;
  /** The line's label, if this end must make room for it. */
  label?: TextBox;
}

export interface Stub {
  side: "NORTH" | "EAST" | "SOUTH" | "WEST";
  /** From the node to the station's border. */
  points: Point[];
  label?: TextBox;
}

/** A role with the supporting roles that hang beneath it: one box for the layout library. */
export interface Station {
  width: number;
  height: number;
  shapes: Shape[];
  stubs: Map<End, Stub>;
}

const TRUNK_X = 12;
const INDENT = 22;
const GAP = 7;
const ARC_PITCH = 16;
const LOW = 13;

export function buildStation(role: GraphNode, callees: readonly GraphNode[], ends: readonly End[]): Station {
  const head = shapeOf(role);
  const shapes = [head, ...callees.map(shapeOf)];
  const stubs = new Map<End, Stub>();
  const arcs = nested(ends.filter(({ approach }) => approach === "arc"));
  head.width = Math.max(head.width, (arcs.length + 1) * ARC_PITCH);

  let height = 0;
  for (const shape of shapes) {
    if (shape !== head) Object.assign(shape, { x: INDENT, y: height + (shape === shapes[1] ? 3 : 1) * GAP });
    height = shape.y + shape.height;
    const rows = ends.filter(({ node, approach }) => approach === "row" && node === shape.node.id);
    for (const { facing, label } of rows)
      if (facing === "WEST") shape.width = Math.max(shape.width, (label?.width ?? 0) + 2 * GAP + TRUNK_X);
    for (const end of rows) {
      stubs.set(end, rowStub(shape, end, height + 2 * GAP));
      height += 3 * GAP;
    }
  }

  const firstArc = (head.width - (arcs.length - 1) * ARC_PITCH) / 2;
  for (const [index, end] of arcs.entries()) {
    // The label's height is known only once the arc is routed.
    const label = end.label && { ...end.label, x: firstArc + arcs.length * ARC_PITCH - GAP };
    stubs.set(end, { side: "NORTH", points: [{ x: firstArc + index * ARC_PITCH, y: 0 }], label });
  }
  for (const end of ends) {
    const shape = shapes.find(({ node }) => node.id === end.node) as Shape;
    if (!stubs.has(end)) stubs.set(end, directStub(shape, end));
  }

  const labels = [...stubs.values()].flatMap(({ label }) => label ?? []);
  const width = Math.max(...[...shapes, ...labels].map((box) => box.x + box.width));
  for (const { side, points } of stubs.values()) {
    const { x, y } = points.at(-1) as Point;
    points.push(side === "SOUTH" ? { x, y: height } : { x: { NORTH: x, EAST: width, WEST: 0 }[side], y });
  }
  return { width, height, shapes, stubs };
}

/** The line from a station's head to one of its callees. */
export function branch(head: Shape, { x, y, height }: Shape): Point[] {
  return [
    { x: head.x + TRUNK_X, y: head.y + head.height },
    { x: head.x + TRUNK_X, y: y + height / 2 },
    { x, y: y + height / 2 },
  ];
}

/** From left to right, such that short arcs fit inside long ones. */
function nested(arcs: readonly End[]): End[] {
  const towards = (side: End["facing"]): End[] =>
    arcs.filter(({ facing }) => facing === side).sort((a, b) => a.span - b.span);
  return [...towards("WEST"), ...towards("EAST").reverse()];
}

function rowStub(shape: Shape, { facing, label }: End, y: number): Stub {
  const x = facing === "EAST" ? INDENT + TRUNK_X : shape.x + shape.width - TRUNK_X;
  return {
    side: facing,
    points: [
      { x, y: shape.y + shape.height },
      { x, y },
    ],
    label: label && {
      ...label,
      x: facing === "EAST" ? x + 2 * GAP : x - 2 * GAP - label.width,
      y: y - label.height / 2,
    },
  };
}

function directStub(shape: Shape, { approach, facing, label }: End): Stub {
  if (approach === "trunk") return { side: "SOUTH", points: [{ x: TRUNK_X, y: shape.height }] };
  const x = facing === "EAST" ? shape.x + shape.width : shape.x;
  const y = shape.y + shape.height / 2 + (approach === "low" ? Math.min(LOW, shape.height / 2 - 4) : 0);
  return {
    side: facing,
    points: [{ x, y }],
    label: label && { ...label, x: x + 2, y: y - label.height - 4 },
  };
}
