import { defaultTreeAdapter, parse, type DefaultTreeAdapterTypes as Tree } from "parse5";
import { CrewLoopError } from "../../../base/errors.ts";
import { ROUTINE_LIMITS } from "../limits.ts";

/** A part of a page that a routine may edit unreviewed. */
export interface Field {
  kind: "metadata" | "canonical" | "link";
  /** Such as `title` or `og:image`. */
  name: string;
  value: string;
  /** As written in the file. */
  source: string;
}

export interface Page {
  fields: Field[];
  /** Everything else, both as written and as parsed. Pages that differ only in fields have the same. */
  rest: string;
  /** A `<base>` changes where every link leads. */
  hasBase: boolean;
}

/** These describe a page. Others, such as `robots` or a site verification, instruct or grant. */
const DESCRIPTIVE = /^(?:description|keywords|author|(?:og|twitter|article):[\w:]+)$/;

export function readPage(html: string): Page {
  const document = parseBounded(html);
  const fields: Field[] = [];
  const cuts: [number, number][] = [];
  const parsed: unknown[] = [document.mode];
  let hasBase = false;

  const visit = (node: Tree.ChildNode, depth: number): void => {
    const inHead = node.parentNode?.nodeName === "head";
    if (!("tagName" in node)) {
      const text = "value" in node ? node.value : "";
      if (!inHead) parsed.push([depth, node.nodeName, text]);
      return;
    }
    hasBase ||= node.tagName === "base";
    const field = inHead ? headField(node) : linkField(node);
    const place = inHead ? node.sourceCodeLocation : node.sourceCodeLocation?.attrs?.href;
    if (field && place) {
      fields.push({ ...field, source: html.slice(place.startOffset, place.endOffset) });
      // A new tag in the head comes with its own line.
      cuts.push([inHead ? skipSpaceBefore(html, place.startOffset) : place.startOffset, place.endOffset]);
      if (inHead) return;
    }
    parsed.push([depth, node.tagName, node.attrs.filter(({ name }) => !field || name !== "href")]);
    for (const child of node.childNodes) visit(child, depth + 1);
  };
  for (const node of document.childNodes) visit(node, 0);

  let [written, done] = ["", 0];
  for (const [start, end] of cuts.sort(([a], [b]) => a - b)) {
    written += html.slice(done, start);
    done = end;
  }
  return { fields, rest: written + html.slice(done) + JSON.stringify(parsed), hasBase };
}

/** The parser's time grows with the square of the depth. */
function parseBounded(html: string): Tree.Document {
  let depth = 0;
  const treeAdapter = {
    ...defaultTreeAdapter,
    onItemPop: () => void depth--,
    onItemPush() {
      if (++depth > ROUTINE_LIMITS.pageDepth)
        throw new CrewLoopError(
          `The page nests deeper than ${ROUTINE_LIMITS.pageDepth} levels.`,
          "Close its tags.",
        );
    },
  };
  return parse(html, { sourceCodeLocationInfo: true, treeAdapter });
}

function skipSpaceBefore(html: string, offset: number): number {
  let start = offset;
  while (start > 0 && " \t\r\n".includes(html.charAt(start - 1))) start--;
  return start;
}

function headField({
  tagName,
  attrs,
  childNodes,
  sourceCodeLocation,
}: Tree.Element): Omit<Field, "source"> | undefined {
  const values = Object.fromEntries(attrs.map(({ name, value }) => [name, value]));
  const name = (values.name ?? values.property ?? values.rel ?? "").toLowerCase();
  switch ([tagName, ...Object.keys(values).sort()].join(" ")) {
    case "title": {
      const value = childNodes.map((text) => ("value" in text ? text.value : "")).join("");
      return sourceCodeLocation?.endTag ? { kind: "metadata", name: "title", value } : undefined;
    }
    case "meta content name":
    case "meta content property":
      return DESCRIPTIVE.test(name) ? { kind: "metadata", name, value: values.content ?? "" } : undefined;
    case "link href rel":
      return name === "canonical" ? { kind: "canonical", name, value: values.href ?? "" } : undefined;
    default:
      return undefined;
  }
}

function linkField({ tagName, attrs }: Tree.Element): Omit<Field, "source"> | undefined {
  const href = tagName === "a" ? attrs.find(({ name, prefix }) => name === "href" && !prefix) : undefined;
  return href && { kind: "link", name: "link", value: href.value };
}

/** The fields of `these` that `those` lacks, counting repeats. */
export function fieldsMissing(these: Field[], those: Field[], keyOf: (field: Field) => string): Field[] {
  const counts = new Map<string, number>();
  for (const key of those.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return these.filter((field) => {
    const left = counts.get(keyOf(field)) ?? 0;
    counts.set(keyOf(field), left - 1);
    return left <= 0;
  });
}
