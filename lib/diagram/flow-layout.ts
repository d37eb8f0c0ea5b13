import type { ElkNode, ElkPort } from "elkjs/lib/elk-api.js";
import type { Graph, GraphEdge, GraphNode } from "../crew/graph.ts";
import { connectorsOf } from "./connectors.ts";
import { type Drawing, type Line, moved, type Point, type Shape } from "./drawing.ts";
import { arrange } from "./elk.ts";
import { centreLabels } from "./labels.ts";
import { spineOf } from "./spine.ts";
import { type Approach, branch, buildStation, type End, type Station, type Stub } from "./station.ts";

const OPTIONS = {
  "elk.edgeRouting": "ORTHOGONAL",
  "elk.spacing.nodeNode": "28",
  "elk.spacing.edgeNode": "22",
  "elk.spacing.edgeEdge": "22",
  "elk.spacing.nodeSelfLoop": "14",
  "elk.layered.spacing.nodeNodeBetweenLayers": "16",
  "elk.layered.spacing.edgeNodeBetweenLayers": "16",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "10",
};

const THOROUGH = { "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX" };
const QUICK = { "elk.layered.nodePlacement.strategy": "BRANDES_KOEPF", "elk.layered.thoroughness": "1" };
/** Careful placement keeps lines straightest, but takes seconds once they pass stations many more times than this. */
const MAX_PASSINGS = 300;

/** A crew from left to right: the main path level, other hand-offs in arcs above it, and callees beneath their callers. */
export async function layOutFlow({ nodes, edges }: Graph): Promise<Drawing> {
  const hosts = hostsOf(nodes, edges);
  const free = nodes.filter(({ id }) => !hosts.has(id));
  const heads = free.toSorted((a, b) => columnOf(a, edges) - columnOf(b, edges));
  const spine = spineOf(heads, edges);
  const branches = edges.filter(({ kind, from, to }) => kind === "call" && hosts.get(to) === from);
  const between = edges.filter((edge) => edge.kind !== "return" && !branches.includes(edge));
  const connectors = connectorsOf([...new Set([...spine, ...between])], spine, heads, hosts);
  const ends = connectors.flatMap(({ left, right }) => [left, right]);
  const stations = heads.map((head) =>
    buildStation(
      head,
      calleesOf(head, nodes, hosts, ends),
      ends.filter(({ node }) => (hosts.get(node) ?? node) === head.id),
    ),
  );

  const homes = new Map(stations.flatMap(({ stubs }, at) => [...stubs.keys()].map((end) => [end, at])));
  const stubOf = (end: End): Stub => stations[homes.get(end) as number]?.stubs.get(end) as Stub;
  const portId = (end: End): string => portOf(homes.get(end) as number, stubOf(end)).id;
  const passings = connectors.reduce(
    (sum, { left, right }) => sum + (homes.get(right) as number) - (homes.get(left) as number),
    0,
  );
  const { width, height, corners, routes } = await arrange(
    stations.map(boxOf),
    connectors.map(({ edge, left, right }, index) => ({
      id: `e${index}`,
      sources: [portId(left)],
      targets: [portId(right)],
      layoutOptions: spine.includes(edge) ? { "elk.layered.priority.straightness": "1000" } : undefined,
    })),
    { ...OPTIONS, ...(passings > MAX_PASSINGS ? QUICK : THOROUGH) },
  );

  const shapes = stations.flatMap((station, at) =>
    station.shapes.map((shape) => moved(shape, corners[at] as Point)),
  );
  const shapeAt = (id: string): Shape => shapes.find(({ node }) => node.id === id) as Shape;
  const placed = (end: End): Stub => {
    const [stub, corner] = [stubOf(end), corners[homes.get(end) as number] as Point];
    const points = stub.points.map((point) => moved(point, corner));
    return { ...stub, points, label: stub.label && moved(stub.label, corner) };
  };
  const lineOf = (edge: GraphEdge, points: Point[]): Line => ({
    edge,
    replies: edges.filter(
      ({ kind, from, to }) =>
        edge.kind === "call" && kind === "return" && from === edge.to && to === edge.from,
    ),
    points,
    isSpine: spine.includes(edge),
  });
  const lines = [
    ...branches.map((edge) => lineOf(edge, branch(shapeAt(edge.from), shapeAt(edge.to)))),
    ...connectors.map(({ edge, left, right, isReversed }, index): Line => {
      const [start, route, end] = [placed(left), routes[index] as Point[], placed(right)];
      const points = [...start.points, ...route, ...end.points.reverse()];
      const label = start.label ?? end.label;
      if (start.label && start.side === "NORTH")
        start.label.y = (route[1] as Point).y - start.label.height / 2;
      return { ...lineOf(edge, isReversed ? points.reverse() : points), label };
    }),
  ];
  return centreLabels({ width, height, shapes, lines });
}

/**
 * A supporting role hangs beneath its first caller, and other callers reach it from the right. One that is an entry
 * or makes calls of its own is a station instead.
 */
function hostsOf(nodes: readonly GraphNode[], edges: readonly GraphEdge[]): Map<string, string> {
  const calls = edges.filter(({ kind }) => kind === "call");
  const heads = new Set([
    ...calls.map(({ from }) => from),
    ...nodes.flatMap(({ id, entry }) => (entry ? id : [])),
  ]);
  return new Map(calls.reverse().flatMap(({ from, to }) => (heads.has(to) ? [] : [[to, from]])));
}

/** A supporting role that no role in view leads to only hands work on, so it comes first. */
function columnOf({ id, kind }: GraphNode, edges: readonly GraphEdge[]): number {
  return kind === "supporting" && !edges.some((edge) => edge.to === id && edge.kind !== "return") ? 0 : 1;
}

/** Those that hand work on come first, near the main path. Those with other callers come last, clear of the rest. */
function calleesOf(
  head: GraphNode,
  nodes: readonly GraphNode[],
  hosts: ReadonlyMap<string, string>,
  ends: readonly End[],
): GraphNode[] {
  const has = ({ id }: GraphNode, wanted: Approach): number =>
    Number(ends.some(({ node, approach }) => node === id && approach === wanted));
  const depth = (node: GraphNode): number => 2 * has(node, "callee") - has(node, "row");
  return nodes.filter(({ id }) => hosts.get(id) === head.id).sort((a, b) => depth(a) - depth(b));
}

function boxOf({ width, height, stubs }: Station, at: number): ElkNode {
  const ports = new Map([...stubs.values()].map((stub) => portOf(at, stub)).map((port) => [port.id, port]));
  const layoutOptions = { "elk.portConstraints": "FIXED_POS" };
  return { id: `s${at}`, width, height, ports: [...ports.values()], layoutOptions };
}

/** Lines that reach the border at one point share its port, and are routed as one. */
function portOf(station: number, { side, points }: Stub): ElkPort {
  const { x, y } = points.at(-1) as Point;
  return { id: `s${station} ${x} ${y}`, x, y, layoutOptions: { "elk.port.side": side } };
}
