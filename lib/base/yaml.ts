import { type Document, isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { LIMITS } from "./limits.ts";
import type { Span } from "./source-file.ts";
import { codePointName, formatNumber } from "./words.ts";

export type KeyPath = readonly (string | number)[];

export type YamlError =
  | { kind: "syntax" | "limit"; span: Span; message: string }
  | { kind: "duplicate"; span: Span; message: string; key: string; first: Span };

export interface YamlLocation {
  /** The key, or the item itself in a list. */
  key: Span;
  value: Span;
  /** The value is a scalar with no quotes or block marker. */
  plain: boolean;
}

export interface ParsedYaml {
  /** Undefined after a syntax error. Of duplicate keys, the last wins. */
  data: unknown;
  errors: YamlError[];
  /** Where a value stands, or failing that, its nearest parent. */
  locate(path: KeyPath): YamlLocation;
}

// The library's own check for duplicates is quadratic, and does not say where the first one is.
const OPTIONS = { schema: "core", prettyErrors: false, uniqueKeys: false, logLevel: "silent" } as const;
const TOO_DEEP = `it nests deeper than the limit of ${LIMITS.nesting} levels`;

/** Parses YAML that starts at `offset` in its file. All spans are offsets in that file. */
export function parseYaml(text: string, offset: number = 0): ParsedYaml {
  const span = (start: number, end: number): Span => ({ start: offset + start, end: offset + end });
  // Syntax trees are large and positions are seldom wanted, so the tree is built again on demand.
  let tree: Document | undefined;
  const locate = (path: KeyPath): YamlLocation => {
    tree ??= parseDocument(text, OPTIONS);
    return find(tree, path, span);
  };
  const refuse = (message: string, kind: "limit" | "syntax" = "limit"): ParsedYaml => ({
    data: undefined,
    errors: [{ kind, span: span(0, 0), message }],
    locate: () => ({ key: span(0, 0), value: span(0, 0), plain: false }),
  });

  if (text.length > LIMITS.yamlLength) {
    return refuse(`it is longer than the limit of ${formatNumber(LIMITS.yamlLength)} characters`);
  }
  // Such a file need not fail to parse: if it opens with a comment, all of it is one.
  if (text.trimEnd().includes("\r") && !text.includes("\n")) {
    return refuse("Its lines end in a bare carriage return, not in LF or CRLF", "syntax");
  }
  const document = parseDocument(text, OPTIONS);
  const [error] = document.errors;
  if (document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return refuse(TOO_DEEP);
  if (error) {
    const message = hiddenCause(text, error.pos[0]) ?? error.message.replace(/; please use YAML.*/, "");
    return { data: undefined, errors: [{ kind: "syntax", span: span(...error.pos), message }], locate };
  }
  const errors = inspect(document, span);
  if (errors.some(({ kind }) => kind !== "duplicate")) return { data: undefined, errors, locate };
  try {
    return { data: document.toJS(), errors, locate };
  } catch {
    return refuse("its aliases expand to far more than was written");
  }
}

/** A cause that the parser's message does not name, and that is easily missed in an editor. */
function hiddenCause(text: string, errorAt: number): string | undefined {
  const line = text.slice(text.lastIndexOf("\n", errorAt - 1) + 1);
  if (line.startsWith("```")) return "It contains a Markdown code fence";
  const [, space, colon] =
    /^ *(?:(?:[\w-]+:|-)?([\xa0\u2000-\u200b\u202f\u3000])|[\w-]+(：))/.exec(line) ?? [];
  if (space) return `A special space (${codePointName(space)}) is used instead of a plain space`;
  return colon && "A full-width colon is used instead of `: `";
}

type ToSpan = (start: number, end: number) => Span;

function spanOf(node: unknown, span: ToSpan): Span {
  return isNode(node) && node.range ? span(node.range[0], node.range[1]) : span(0, 0);
}

/** Finds what the parser lets through: duplicate keys, deep nesting, and aliases of nothing or of their own parent. */
function inspect(document: Document, span: ToSpan): YamlError[] {
  const errors: YamlError[] = [];
  const finishedAnchors = new Set<string>();
  const check = (node: unknown, depth: number): void => {
    if (!isNode(node)) return;
    if (depth > LIMITS.nesting) {
      if (errors.at(-1)?.kind !== "limit")
        errors.push({ kind: "limit", span: spanOf(node, span), message: TOO_DEEP });
      return;
    }
    if (node.anchor) finishedAnchors.delete(node.anchor);
    if (isMap(node)) {
      const seen = new Map<string, Span>();
      for (const pair of node.items) {
        const [key, here] = [String(pair.key), spanOf(pair.key, span)];
        const first = seen.get(key);
        if (first)
          errors.push({ kind: "duplicate", span: here, message: `\`${key}\` is set twice`, key, first });
        else seen.set(key, here);
        check(pair.key, depth + 1);
        check(pair.value, depth + 1);
      }
    } else if (isSeq(node)) {
      for (const item of node.items) check(item, depth + 1);
    } else if (isAlias(node) && !finishedAnchors.has(node.source)) {
      const message = "A value that starts with `*` is read as an alias, and this one cannot be resolved";
      errors.push({ kind: "syntax", span: spanOf(node, span), message });
    }
    if (node.anchor) finishedAnchors.add(node.anchor);
  };
  check(document.contents, 0);
  return errors;
}

function find(document: Document, path: KeyPath, span: ToSpan): YamlLocation {
  let key: unknown = document.contents;
  let value: unknown = key;
  for (const step of path) {
    const pair = isMap(value) ? value.items.findLast((item) => String(item.key) === String(step)) : undefined;
    const item = isSeq(value) ? value.items[Number(step)] : undefined;
    if (!pair && !item) break;
    [key, value] = pair ? [pair.key, pair.value ?? pair.key] : [item, item];
  }
  return {
    key: spanOf(key, span),
    value: spanOf(value, span),
    plain: isScalar(value) && value.type === "PLAIN",
  };
}

/** Wraps source text in double quotes. Line breaks stay, and fold just as they did without the quotes. */
export function quoteYaml(source: string): string {
  return `"${source.replace(/["\\]/g, "\\$&")}"`;
}
