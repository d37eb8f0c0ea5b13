import type { Point } from "./drawing.ts";
import { round } from "./markup.ts";

const RADIUS = 9;

const write = ({ x, y }: Point): string => `${round(x)} ${round(y)}`;
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

function towards(from: Point, to: Point, length: number): Point {
  const share = length / distance(from, to);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** The ends of a line and the points at which it turns. */
export function corners(points: readonly Point[]): Point[] {
  const distinct = points.filter((point, at) => at === 0 || distance(point, points[at - 1] as Point) > 0.01);
  return distinct.filter((point, at) => {
    const [before, after] = [distinct[at - 1], distinct[at + 1]];
    return (
      !before || !after || distance(before, point) + distance(point, after) > distance(before, after) + 1e-6
    );
  });
}

/** Path data with rounded corners. */
export function elbows(points: readonly Point[]): string {
  const steps = points.map((point, at) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${write(point)}`;
    const radius = Math.min(RADIUS, distance(before, point) / 2, distance(point, after) / 2);
    return `L${write(towards(point, before, radius))}Q${write(point)} ${write(towards(point, after, radius))}`;
  });
  return steps.join("");
}

/** Path data that is level at each point and sweeps between them. */
export function curves(points: readonly Point[]): string {
  const steps = points.map((point, at) => {
    const before = points[at - 1];
    if (!before) return `M${write(point)}`;
    const x = (before.x + point.x) / 2;
    return `C${write({ x, y: before.y })} ${write({ x, y: point.y })} ${write(point)}`;
  });
  return steps.join("");
}

/** An arrowhead at the end of a line, and the line shortened to meet it. */
export function withArrow(points: readonly Point[], size: number): { head: string; rest: Point[] } {
  const [before, end] = points.slice(-2) as [Point, Point];
  const [tip, base] = [towards(end, before, 1.5), towards(end, before, size + 1.5)];
  const [dx, dy] = [(base.y - tip.y) * 0.45, (tip.x - base.x) * 0.45];
  const wings = [1, -1].map((side) => write({ x: base.x + side * dx, y: base.y + side * dy }));
  return { head: `M${write(tip)}L${wings.join("L")}Z`, rest: [...points.slice(0, -1), base] };
}
