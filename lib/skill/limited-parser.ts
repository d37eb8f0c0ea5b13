import type { Nodes, Root } from "mdast";
import type { Processor } from "unified";
import { LIMITS } from "../base/limits.ts";
import { type Span, spanAt } from "../base/source-file.ts";
import { hideMarks, restoreMarks } from "./hidden-marks.ts";
import { type ExceededLimit, findExceededLimits } from "./markdown-limits.ts";
import { forEachNode } from "./tree.ts";

declare module "mdast" {
  interface RootData {
    /** The first prose that is past a limit, and so was read as plain text. */
    excess?: Pick<ExceededLimit, "offset" | "reason">;
  }
}

/** A list level is two nodes, and a paragraph's own markup needs room below the deepest. */
const MAX_TREE_DEPTH = 3 * LIMITS.nesting;

/** A unified plugin that makes the parser safe on any text: markup past the limits comes back as it was written. */
export function limitedParser(this: Processor): undefined {
  const { parser } = this;
  this.parser = (text, file) => {
    const root = parseWithinLimits(text, (safe) => parser?.(safe, file) as Root);
    flattenDeepNodes(root, text);
    return root;
  };
}

function parseWithinLimits(text: string, parse: (text: string) => Root): Root {
  const marksOf = (excesses: ExceededLimit[]): number[] => excesses.flatMap(({ marks }) => marks);
  const suspects = marksOf(findExceededLimits(text));
  if (suspects.length === 0) return parse(text);

  // Only a parse can tell code from prose, and it is safe while every suspect mark is hidden.
  const prose: Span[] = [];
  forEachNode(parse(hideMarks(text, suspects)), ({ type, position }) => {
    if (type === "text") prose.push({ start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 });
  });
  const inCode = suspects.filter((at) => !spanAt(prose, at));
  const excesses = findExceededLimits(hideMarks(text, inCode));
  const root = parse(hideMarks(text, inCode.concat(marksOf(excesses))));
  forEachNode(root, restoreMarks);
  if (excesses[0]) root.data = { excess: { offset: excesses[0].offset, reason: excesses[0].reason } };
  return root;
}

/** Emphasis may nest without bound, and most plugins walk the tree by recursion. */
function flattenDeepNodes(node: Nodes, text: string, depth: number = 0): void {
  if (!("children" in node)) return;
  if (depth < MAX_TREE_DEPTH) {
    for (const child of node.children) flattenDeepNodes(child, text, depth + 1);
    return;
  }
  const { position } = node;
  node.children = [
    { type: "text", value: text.slice(position?.start.offset, position?.end.offset), position },
  ];
}
