import type { GraphEdge, GraphNode } from "../crew/graph.ts";
import { type Font, fitText } from "./text.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface TextBox extends Box {
  text: string;
}

export interface Shape extends TextBox {
  node: GraphNode;
}

export interface Line {
  edge: GraphEdge;
  /** Edges that come back along the same line: a call's returns, or a mention that is mutual. */
  replies: GraphEdge[];
  /** From `edge.from` to `edge.to`. */
  points: Point[];
  label?: TextBox;
  isSpine?: boolean;
}

/** A graph with a place for everything. */
export interface Drawing {
  width: number;
  height: number;
  shapes: Shape[];
  lines: Line[];
}

interface Look extends Font {
  minWidth: number;
  height: number;
  padding: number;
  radius: number;
}

export const LABEL_FONT: Font = { size: 12 };

export const LOOKS: Record<GraphNode["kind"], Look> = {
  core: { size: 14, isBold: true, minWidth: 84, height: 44, padding: 12, radius: 9 },
  done: { size: 14, isBold: true, minWidth: 60, height: 44, padding: 11, radius: 22 },
  supporting: { size: 12, minWidth: 48, height: 24, padding: 9, radius: 12 },
  skill: { size: 13, minWidth: 48, height: 30, padding: 11, radius: 7 },
};

/** A node at its size, not yet placed. */
export function shapeOf(node: GraphNode): Shape {
  const look = LOOKS[node.kind];
  const { text, width } = fitText(node.label, look);
  return {
    node,
    text,
    x: 0,
    y: 0,
    width: Math.max(width + 2 * look.padding, look.minWidth),
    height: look.height,
  };
}

/** An edge's label at its size, not yet placed. */
export function labelOf(whole: string, maxEms?: number): TextBox {
  const { text, width } = fitText(whole, LABEL_FONT, maxEms);
  return { text, x: 0, y: 0, width: width + 8, height: 16 };
}

export function moved<T extends Point>(thing: T, by: Point): T {
  return { ...thing, x: thing.x + by.x, y: thing.y + by.y };
}

export function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** The straight pieces of a line, each as the box that it spans. */
export function segmentsOf(points: readonly Point[]): Box[] {
  return points.slice(1).map((to, index) => {
    const from = points[index] as Point;
    const [x, y] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
    return { x, y, width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
  });
}
