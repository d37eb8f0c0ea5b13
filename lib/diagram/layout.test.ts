import fc from "fast-check";
import { expect, test } from "vitest";
import { packageRoot } from "../base/package.ts";
import { graphOf } from "../crew/collection-graph.ts";
import { edgeLabel } from "../crew/graph.ts";
import { crewGraphs, mentionGraphs } from "../testing/diagram.ts";
import { loadProject } from "../validate/project.ts";
import { segmentsOf } from "./drawing.ts";
import { layOut } from "./layout.ts";
import { corners } from "./path.ts";
import { neighbourhood } from "./views.ts";

const crew = graphOf(loadProject(packageRoot));

/** Whether two boxes share more than their borders, give or take `slack`. */
const meet = (a, b, slack = 0.01) =>
  a.x + slack < b.x + b.width &&
  b.x + slack < a.x + a.width &&
  a.y + slack < b.y + b.height &&
  b.y + slack < a.y + a.height;
const pairs = (items) => items.flatMap((a, at) => items.slice(at + 1).map((b) => [a, b]));
const nameOf = ({ edge }) => `${edge.from} → ${edge.to}`;

function faultsOf({ width, height, shapes, lines }) {
  const boxes = [...shapes, ...lines.flatMap(({ label }) => label ?? [])];
  const faults = pairs(boxes).flatMap(([a, b]) => (meet(a, b) ? `${a.text} overlaps ${b.text}` : []));
  for (const box of boxes) {
    const isInside =
      box.x >= 0 && box.y >= -8 && box.x + box.width <= width && box.y + box.height <= height + 8;
    if (!isInside) faults.push(`${box.text} is outside`);
  }
  for (const line of lines) {
    const pieces = segmentsOf(line.points);
    for (const box of boxes) {
      if (box !== line.label && pieces.some((piece) => meet(piece, box)))
        faults.push(`${nameOf(line)} runs through ${box.text}`);
    }
    if (line.label && !pieces.some((piece) => meet(piece, line.label, -5)))
      faults.push(`${line.label.text} is off its line`);
    for (const [id, point] of [
      [line.edge.from, line.points[0]],
      [line.edge.to, line.points.at(-1)],
    ]) {
      const shape = shapes.find(({ node }) => node.id === id);
      if (!meet({ ...point, width: 0, height: 0 }, shape, -0.5)) faults.push(`${nameOf(line)} misses ${id}`);
    }
  }
  return faults;
}

const spineLevels = ({ lines }) =>
  new Set(lines.filter(({ isSpine }) => isSpine).flatMap(({ points }) => points.map(({ y }) => y)));

test("our crew has a straight spine, fits a desktop, and nothing in it overlaps or crosses", async () => {
  const drawing = await layOut(crew);
  expect(faultsOf(drawing)).toEqual([]);
  expect(drawing.shapes).toHaveLength(20);
  expect(drawing.note).toBeUndefined();
  expect(drawing.width).toBeLessThanOrEqual(1076);
  expect(drawing.lines.filter(({ isSpine }) => isSpine).map(({ edge }) => edge.to)).toEqual(
    "architect designer engineer reviewer shipper done".split(" "),
  );
  expect(spineLevels(drawing).size).toBe(1);
  const crossings = pairs(drawing.lines).filter(([a, b]) =>
    segmentsOf(corners(a.points)).some((piece) =>
      segmentsOf(corners(b.points)).some((other) => meet(piece, other)),
    ),
  );
  expect(crossings.map((pair) => pair.map(nameOf))).toEqual([]);
});

test("nothing overlaps in the neighbourhood of any of our roles", async () => {
  for (const { id } of crew.nodes) expect(faultsOf(await layOut(neighbourhood(crew, id))), id).toEqual([]);
});

test("any crew is drawn whole, with a straight spine, a label on each hand-off and no overlap", async () => {
  const property = fc.asyncProperty(crewGraphs, async (graph) => {
    for (const view of [graph, neighbourhood(graph, graph.nodes[1].id)]) {
      const drawing = await layOut(view);
      expect(faultsOf(drawing)).toEqual([]);
      expect(drawing.note).toBeUndefined();
      expect(spineLevels(drawing).size).toBeLessThanOrEqual(1);
      for (const { edge, label } of drawing.lines) expect(label?.text ?? "").toBe(edgeLabel(edge));
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

test("no mention runs through a skill", async () => {
  const property = fc.asyncProperty(mentionGraphs, async (graph) => {
    expect(faultsOf(await layOut(graph))).toEqual([]);
  });
  await fc.assert(property, { seed: 4, numRuns: 25 });
});

test("a crew of 1,000 roles is drawn in part, and says so", async () => {
  const nodes = Array.from({ length: 1000 }, (_, at) => ({
    id: `r${at}`,
    label: `Role ${at}`,
    kind: "core",
  }));
  const edges = nodes.slice(1).flatMap(({ id }, at) => [
    { from: `r${at}`, to: id, kind: "main", outcome: "next" },
    { from: id, to: `r${Math.max(at - 6, 0)}`, kind: "back", outcome: "redo", limit: 2 },
  ]);
  const drawing = await layOut({ nodes, edges });
  expect(faultsOf(drawing)).toEqual([]);
  expect(drawing.shapes).toHaveLength(60);
  expect(drawing.note).toBe("Not shown: 940 more roles and 1,880 more hand-offs.");
});
