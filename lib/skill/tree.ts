import type { Nodes } from "mdast";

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
