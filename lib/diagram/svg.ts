import { list } from "../base/words.ts";
import { edgeLabel, type Graph, type GraphEdge, type GraphNode } from "../crew/graph.ts";
import { type Line, LOOKS, labelOf, type Shape, type TextBox } from "./drawing.ts";
import { layOut } from "./layout.ts";
import { type Legend, legendOf } from "./legend.ts";
import { escapeXml, round, tag } from "./markup.ts";
import { corners, curves, elbows, withArrow } from "./path.ts";
import { styleFor } from "./style.ts";
import { visible } from "./text.ts";
import { isMentionGraph } from "./views.ts";

export interface SvgOptions {
  /** The diagram's accessible name. */
  title?: string;
  /** Where a node links to. Without an address it is no link. */
  href?: (node: GraphNode) => string | undefined;
  /** The id of the node that the diagram is about. */
  focus?: string;
  /** Gives each node the id `<idPrefix>-<node id>`, so that a link can point at it. Without it there are no ids. */
  idPrefix?: string;
}

const MARGIN = 12;
const NOTE_GAP = 14;

/** A graph as SVG that stands alone or inside a page, and needs no script. */
export async function renderSvg(graph: Graph, options: SvgOptions = {}): Promise<string> {
  const drawing = await layOut(graph);
  const { shapes, lines, note } = drawing;
  const legend = legendOf(drawing);
  const footer = note
    ? { ...labelOf(note, Infinity), y: drawing.height && drawing.height + NOTE_GAP }
    : undefined;
  const boxes = [{ x: 0, y: 0, ...drawing }, legend ?? [], footer ?? []].flat();
  const width = Math.ceil(Math.max(...boxes.map((box) => box.x + box.width))) + 2 * MARGIN;
  const height = Math.ceil(Math.max(...boxes.map((box) => box.y + box.height))) + 2 * MARGIN;
  const marks = new Map(shapes.map(({ node }, index) => [node.id, index]));
  return tag(
    "svg",
    {
      xmlns: "http://www.w3.org/2000/svg",
      class: "cl-diagram",
      viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
      width,
      height,
      role: "group",
      "aria-label": options.title ?? (isMentionGraph(graph) ? "Who mentions whom" : "The flow of work"),
    },
    tag("style", {}, styleFor(shapes.length)),
    // The spine last, so that it passes over whatever crosses it.
    ...lines
      .toSorted((a, b) => Number(a.isSpine ?? false) - Number(b.isSpine ?? false))
      .map((line) => drawLine(line, marks, shapes)),
    ...shapes.map((shape, index) => drawShape(shape, index, options)),
    legend ? drawLegend(legend) : "",
    footer ? drawAside(footer) : "",
  );
}

function drawShape(shape: Shape, mark: number, { href, focus, idPrefix }: SvgOptions): string {
  const { id, kind, label, entry } = shape.node;
  const address = href?.(shape.node) || undefined;
  const name = visible(label);
  return tag(
    address ? "a" : "g",
    {
      id: idPrefix && `${idPrefix}-${id}`,
      class: `cl-node cl-${kind} cl-n${mark}${id === focus ? " is-focus" : ""}`,
      href: address,
      "aria-label": address && (name || id),
      "data-node": id,
    },
    shape.text === name && !entry ? "" : tooltip(entry ? `${name}: work enters here` : name),
    drawBox(shape, LOOKS[kind].radius),
    entry ? tag("path", { d: `M${round(shape.x)} ${round(shape.y + shape.height / 2 - 7)}l8 7-8 7z` }) : "",
    drawText(shape),
  );
}

function drawLine(line: Line, marks: ReadonlyMap<string, number>, shapes: readonly Shape[]): string {
  const { edge, replies, label } = line;
  const nameOf = (id: string): string => shapes[marks.get(id) as number]?.node.label as string;
  const ends = [edge.from, edge.to].map((id) => `cl-e${marks.get(id)}`);
  return tag(
    "g",
    {
      class: ["cl-edge", strokeClass(line), ...ends].join(" "),
      "data-from": edge.from,
      "data-to": edge.to,
      // A call has no outcome of its own, so it carries those by which it returns.
      "data-outcome": [edge, ...replies].flatMap(({ outcome }) => outcome ?? []).join(" ") || undefined,
    },
    tooltip(...[edge, ...replies].map((each) => describe(each, nameOf))),
    drawStroke(line),
    label ? drawBox(label, 4) + drawText(label) : "",
  );
}

function drawLegend({ rows }: Legend): string {
  const drawn = rows.map(
    ({ sample, words }) => tag("g", { class: strokeClass(sample) }, drawStroke(sample)) + drawAside(words),
  );
  return tag("g", { class: "cl-legend", "aria-hidden": "true" }, ...drawn);
}

const strokeClass = ({ edge, isSpine }: Line): string =>
  `cl-line cl-${edge.kind}${isSpine ? " cl-spine" : ""}${edge.required ? " cl-required" : ""}`;

function drawStroke({ edge: { kind }, replies, points, isSpine }: Line): string {
  if (kind === "call") return tag("path", { d: elbows(corners(points)) });
  const size = isSpine ? 10 : 6.5;
  const isMention = kind === "mention";
  const forth = withArrow(isMention ? points : corners(points), size);
  const back = replies.length > 0 ? withArrow(forth.rest.toReversed(), size) : undefined;
  const d = (isMention ? curves : elbows)((back ?? forth).rest);
  return tag("path", { d }) + tag("path", { class: "cl-head", d: forth.head + (back?.head ?? "") });
}

function describe(edge: GraphEdge, nameOf: (id: string) => string): string {
  const { from, to, kind, when, needs, required } = edge;
  if (when !== undefined) return `${edgeLabel(edge)}: ${when}${needs ? ` (needs ${list(needs)})` : ""}`;
  return `${nameOf(from)} ${required ? "must call" : kind === "call" ? "may call" : "mentions"} ${nameOf(to)}`;
}

const tooltip = (...lines: string[]): string => tag("title", {}, escapeXml(lines.map(visible).join("\n")));

const drawBox = ({ x, y, width, height }: TextBox, rx: number): string =>
  tag("rect", { x, y, width, height, rx });

const drawText = ({ x, y, width, height, text }: TextBox): string =>
  tag("text", { x: x + width / 2, y: y + height / 2, dy: ".35em" }, escapeXml(text));

const drawAside = ({ x, y, height, text }: TextBox): string =>
  tag("text", { class: "cl-aside", x, y: y + height / 2, dy: ".35em" }, escapeXml(text));
