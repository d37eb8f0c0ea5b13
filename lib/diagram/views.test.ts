import fc from "fast-check";
import { expect, test } from "vitest";
import { packageRoot } from "../base/package.ts";
import { graphOf } from "../crew/collection-graph.ts";
import { mentionGraphs, mentions } from "../testing/diagram.ts";
import { loadProject } from "../validate/project.ts";
import { neighbourhood, overview } from "./views.ts";

const crew = graphOf(loadProject(packageRoot));
const ids = ({ nodes }) => nodes.map(({ id }) => id);
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

test("a neighbourhood is a node, its own edges and their other ends", () => {
  const graph = mentions(4, [
    [0, 1],
    [2, 0],
    [1, 2],
    [2, 3],
  ]);
  expect(neighbourhood(graph, "s0")).toEqual({
    nodes: graph.nodes.slice(0, 3),
    edges: graph.edges.slice(0, 2),
  });
  expect(ids(neighbourhood(crew, "docs-writer"))).toEqual(["crewloop-hub", "engineer", "docs-writer"]);
  expect(neighbourhood(mentions(2, []), "s1")).toEqual({ nodes: [graph.nodes[1]], edges: [] });
});

test("a skill that 200 others mention keeps what it mentions itself, and counts the rest", () => {
  const view = neighbourhood(mentions(202, [...range(1, 201).map((from) => [from, 0]), [0, 201]]), "s0");
  expect(view.nodes).toHaveLength(16);
  expect(ids(view)).toEqual(expect.arrayContaining(["s0", "s201"]));
  expect(view.omitted).toBe(186);
});

test("the overview of a crew is the crew", () => {
  expect(overview(crew)).toEqual([crew]);
});

test("an overview leaves out unconnected skills, and puts the largest cluster first", () => {
  const graph = mentions(7, [
    [0, 1],
    [3, 4],
    [5, 4],
  ]);
  expect(overview(graph).map(ids)).toEqual([
    ["s3", "s4", "s5"],
    ["s0", "s1"],
  ]);
  expect(overview(mentions(3, []))).toEqual([]);
});

test("close-knit groups are split where they are least connected", () => {
  const clique = (from) => range(from, from + 6).flatMap((a) => range(from, a).map((b) => [a, b]));
  const clusters = overview(mentions(12, [[0, 6], ...clique(0), ...clique(6)]));
  expect(clusters.map((cluster) => ids(cluster).sort().join(" "))).toEqual([
    "s0 s1 s2 s3 s4 s5",
    "s10 s11 s6 s7 s8 s9",
  ]);
  expect(clusters.map(({ omitted }) => omitted)).toEqual([1, 1]);
});

test("a mirror of a cluster is shown once, and at most twelve clusters are", () => {
  const graph = mentions(
    60,
    range(0, 30).map((at) => [2 * at, 2 * at + 1]),
  );
  expect(overview(graph)).toHaveLength(12);
  const nodes = graph.nodes.map((node, at) => ({ ...node, label: `skill-${at % 2}` }));
  expect(overview({ ...graph, nodes }).map(ids)).toEqual([["s0", "s1"]]);
});

test("clusters are small, share no skill, and hold no skill without a line", () => {
  const property = fc.property(mentionGraphs, (graph) => {
    const clusters = overview(graph);
    expect(clusters.length > 0).toBe(graph.edges.length > 0);
    expect(new Set(clusters.flatMap(ids)).size).toBe(clusters.flatMap(ids).length);
    for (const { nodes, edges } of clusters) {
      expect(nodes.length).toBeLessThanOrEqual(16);
      expect(new Set(edges.map(({ from, to }) => [from, to].sort().join())).size).toBeLessThanOrEqual(26);
      expect(new Set(edges.flatMap(({ from, to }) => [from, to]))).toEqual(new Set(ids({ nodes })));
    }
  });
  fc.assert(property, { seed: 4 });
});
