import { edgeLabel, type Graph, type GraphEdge, type GraphNode } from "./graph.ts";

const SHAPES: Record<GraphNode["kind"], [string, string]> = {
  core: ["[", "]"],
  skill: ["[", "]"],
  supporting: ["([", "])"],
  done: ["((", "))"],
};

/** Returns are left out: nearly every call has one, and they would double the lines. */
const ARROWS: Partial<Record<GraphEdge["kind"], string>> = {
  main: "==>",
  back: "-->",
  handoff: "-->",
  mention: "-->",
  call: "-.->",
};

/** What Mermaid acts on even between quotes, such as `%%{init}%%` and `direction LR`. */
const SYNTAX = /["#&<>`|%:\r\n]|(?<=direction)\s/g;

/** Mermaid's entity codes keep any text a plain label. */
const quote = (text: string): string =>
  `"${text.replace(SYNTAX, (character) => `#${character.charCodeAt(0)};`)}"`;

export function toMermaid({ nodes, edges }: Graph): string {
  // Numbered ids, because names such as `end` are Mermaid keywords.
  const ids = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const lines = [
    ...nodes.map(
      ({ id, label, kind }) => `${ids.get(id)}${SHAPES[kind][0]}${quote(label)}${SHAPES[kind][1]}`,
    ),
    ...edges.flatMap((edge) => {
      const [arrow, label] = [ARROWS[edge.kind], edge.required ? "required" : edgeLabel(edge)];
      return arrow ? `${ids.get(edge.from)} ${arrow}${label && `|${quote(label)}|`} ${ids.get(edge.to)}` : [];
    }),
  ];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join("")}`;
}
