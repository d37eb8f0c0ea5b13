import Slugger from "github-slugger";
import type { Element, Root } from "hast";
import { defaultSchema, type Schema, sanitize } from "hast-util-sanitize";
import { toHtml } from "hast-util-to-html";
import type {
  Code,
  Definition,
  FootnoteDefinition,
  FootnoteReference,
  Heading,
  Html,
  ListItem,
  Parents,
  Table,
  Root as Tree,
} from "mdast";
import { defaultHandlers, type State, toHast } from "mdast-util-to-hast";
import { toString as textOf } from "mdast-util-to-string";
import { codePointName } from "../../base/words.ts";
import { markdown as processor } from "../../skill/markdown.ts";
import { headingText } from "../../skill/outline.ts";
import { forEachNode } from "../../skill/tree.ts";
import type { Rendered } from "../model.ts";
import { element, type Resolver, rewriteLinks } from "./links.ts";

/** No raw HTML reaches the tree, so the classes and ids in it are ours. The sanitiser is the second lock. */
const SCHEMA: Schema = {
  ...defaultSchema,
  clobber: [],
  attributes: {
    "*": ["className", "id", "title", "align", "start", "tabIndex", "ariaLabel", "dataLanguage"],
    a: ["href", "rel"],
    img: ["src", "alt", "loading"],
    input: [["type", "checkbox"], "checked", "disabled"],
  },
  protocols: { href: ["http", "https", "mailto", "tel"], src: ["data"] },
};

const OUR_MARKER = /^<!-- \/?crewloop:[a-z]+(?: \(generated: [\w -]+\))? -->$/;
/** Controls, overrides of direction and Unicode tags, which a model reads and a person cannot see. */
const UNSEEN = /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const BLOCK_PARENTS = ["root", "blockquote", "listItem", "footnoteDefinition"];
/** Lower case only, so that it cannot shadow one of the page's own globals. */
const HTML_ANCHOR = /\s(?:id|name)=["']([a-z][a-z\d_-]*)["']/;

/** Other people's Markdown as HTML in which nothing runs and no text is lost. */
export function renderMarkdown(markdown: string, resolve: Resolver): Rendered {
  const body = markdown.replace(/\r\n?/g, "\n");
  const tree = processor.parse(body);
  keepUnusedDefinitions(tree, body);
  const headings: Rendered["headings"] = [];
  const slugger = new Slugger();

  function heading(state: State, node: Heading): Element {
    const title = headingText(node);
    const slug = slugger.slug(title);
    const id = /\{#([a-z\d_-]+)\}$/.exec(title)?.[1] ?? slug;
    // The page's own title is its only h1.
    const level = Math.max(node.depth, 2);
    const text = textOf(node).trim();
    if (id && text) headings.push({ id, text, level });
    const result = element(`h${level}`, node.depth === 1 ? "anchor cl-title" : "anchor", ...state.all(node));
    return { ...result, properties: { ...result.properties, id: id || undefined } };
  }

  const handlers = {
    heading,
    html,
    code,
    listItem,
    footnoteDefinition,
    footnoteReference,
    table: (state: State, node: Table) => table(state, node, body),
  };
  const hast = toHast(tree, { handlers }) as Root;
  rewriteLinks(hast, resolve);
  const safe = toHtml(sanitize(hast, SCHEMA));
  return { html: safe.replace(UNSEEN, (character) => `&lt;${codePointName(character)}>`), headings };
}

/** An agent reads tags and comments as text, and so does the reader. */
function html(_: State, { value }: Html, parent: Parents | undefined): Element | undefined {
  if (OUR_MARKER.test(value.trim())) return undefined;
  const raw = element(
    "span",
    BLOCK_PARENTS.includes(parent?.type ?? "") ? "cl-raw cl-block" : "cl-raw",
    value,
  );
  raw.properties.id = HTML_ANCHOR.exec(value)?.[1];
  return raw;
}

/** Plain for now: the browser colours it, which spares the build the cost of doing so for every block. */
function code(_: State, { value, lang, meta }: Code): Element {
  const pre = element("pre", "", element("code", "", value));
  pre.properties.tabIndex = 0;
  const isLanguage = /^[\w+#-]*$/.test(lang ?? "");
  const caption = [!isLanguage && lang, meta].filter(Boolean).join(" ");
  const block = element("div", "cl-code", ...(caption ? [element("div", "cl-caption", caption)] : []), pre);
  block.properties.dataLanguage = isLanguage ? lang : undefined;
  return block;
}

/** A task's box needs a name for screen readers. */
function listItem(state: State, node: ListItem, parent: Parents | undefined): Element {
  const item = defaultHandlers.listItem(state, node, parent);
  const box = item.children
    .flatMap((child) => (child.type === "element" ? [child, child.children[0]] : []))
    .find((child) => child?.type === "element" && child.tagName === "input") as Element | undefined;
  if (box) box.properties.ariaLabel = node.checked ? "Done" : "To do";
  return item;
}

/** Markdown drops the cells that a row has beyond its header, as after a `|` in code. They join the last cell. */
function table(state: State, node: Table, body: string): Element {
  const columns = node.children[0]?.children.length ?? 0;
  for (const { children, position } of node.children) {
    const last = children[columns - 1];
    const surplus = body.slice(last?.position?.end.offset, position?.end.offset).replace(/^\||\|\s*$/g, "");
    if (last && surplus.trim()) last.children.push({ type: "text", value: ` | ${surplus.trim()}` });
  }
  const result = defaultHandlers.table(state, node);
  result.properties.tabIndex = 0;
  return result;
}

/** A definition that nothing refers to would leave no trace, which makes it a place to hide instructions. */
function keepUnusedDefinitions(tree: Tree, body: string): void {
  const wanted = new Set<string>();
  const definitions: Definition[] = [];
  forEachNode(tree, (node) => {
    if (node.type === "definition") definitions.push(node);
    if (node.type === "linkReference" || node.type === "imageReference") wanted.add(node.identifier);
  });
  for (const node of definitions) {
    const value = body.slice(node.position?.start.offset, node.position?.end.offset);
    if (!wanted.delete(node.identifier)) Object.assign(node, { type: "html", value });
  }
}

/** A footnote stays where it was written, so that one that nothing refers to is still seen. */
function footnoteDefinition(state: State, node: FootnoteDefinition): Element {
  const note = element("div", "cl-footnote", element("sup", "", node.label ?? ""), ...state.all(node));
  note.properties.id = `cl-footnote-${node.identifier}`;
  return note;
}

function footnoteReference(_: State, { identifier, label }: FootnoteReference): Element {
  const link = element("a", "", label ?? identifier);
  link.properties.href = `#cl-footnote-${encodeURIComponent(identifier)}`;
  return element("sup", "", link);
}
