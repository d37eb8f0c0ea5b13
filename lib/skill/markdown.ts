import type { Nodes, Root } from "mdast";
import { markdownToMdast } from "satteri";
import { LIMITS } from "../base/limits.ts";
import { type Span, spanAt } from "../base/source-file.ts";
import { hideMarks, restoreMarks } from "./hidden-marks.ts";
import { type Excess, findExcesses } from "./markdown-limits.ts";

/** A list level is two nodes, and a paragraph's own markup needs room below the deepest. */
const MAX_TREE_DEPTH = 3 * LIMITS.nesting;

/**
 * The one Markdown parser: GitHub-flavoured, with positions. Frontmatter must already be cut off.
 * Safe on any text: markup that is past the limits comes back as it was written, in a text node.
 */
export function parseMarkdown(body: string): Root {
  const { root } = parseAtAnyDepth(body);
  let level: Nodes[] = [root];
  for (let depth = 0; depth < MAX_TREE_DEPTH && level.length > 0; depth++) {
    level = level.flatMap((node): Nodes[] => ("children" in node ? node.children : []));
  }
  for (const node of level) {
    if (!("children" in node)) continue;
    const { position } = node;
    node.children = [
      { type: "text", value: body.slice(position?.start.offset, position?.end.offset), position },
    ];
  }
  return root;
}

/** Like `parseMarkdown` but quicker, for a caller that does not recurse: emphasis may nest without bound. */
export function parseAtAnyDepth(body: string): { root: Root; excesses: Excess[] } {
  const suspects = findExcesses(body).flatMap(({ marks }) => marks);
  if (suspects.length === 0) return { root: parse(body), excesses: [] };
  // Only a parse can tell code from prose, and it is safe while every suspect mark is hidden.
  const prose: Span[] = [];
  forEachNode(parse(hideMarks(body, suspects)), ({ type, position }) => {
    if (type === "text") prose.push({ start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 });
  });
  const proseOnly = hideMarks(
    body,
    suspects.filter((at) => !spanAt(prose, at)),
  );
  const excesses = findExcesses(proseOnly);
  const root = parse(
    hideMarks(
      proseOnly,
      excesses.flatMap(({ marks }) => marks),
    ),
  );
  forEachNode(root, restoreMarks);
  return { root, excesses };
}

function parse(body: string): Root {
  return markdownToMdast(body, { features: { gfm: true, frontmatter: false } }) as Root;
}

/** Every node in document order. A loop, so that no depth of nesting can overflow the stack. */
export function forEachNode(root: Nodes, visit: (node: Nodes) => void): void {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    visit(node);
    if (!("children" in node)) continue;
    const { children } = node;
    for (let index = children.length - 1; index >= 0; index--) stack.push(children[index] as Nodes);
  }
}
