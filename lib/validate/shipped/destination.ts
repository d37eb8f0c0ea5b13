import type { Span } from "../../base/source-file.ts";
import { type Link, readOutline } from "../../skill/outline.ts";

/** Space before a destination may hold a line break, and then the markers of a quote. */
const GAP = /[ \t]*(?:\r?\n[ \t>]*)?/y;
const IN_ANGLE_BRACKETS = /<(?:\\.|[^\\<>\n])*>/y;
const QUERY_OR_FRAGMENT = /\\?(?:\?|(?<!&)#)/;
/** Only a title or label that itself looks like a link makes the first guess wrong. */
const MAX_OPENERS = 10;

/** Where a link's path stands in the text, without its brackets, query, fragment or title. */
export function pathSpan(text: string, link: Link): Span | undefined {
  const span =
    link.kind === "html" ? { start: link.end - 1 - link.url.length, end: link.end - 1 } : findUrl(text, link);
  if (!span) return undefined;
  const cut = text.slice(span.start, span.end).search(QUERY_OR_FRAGMENT);
  return cut < 0 ? span : { start: span.start, end: span.start + cut };
}

/** Spells a path for a link. Each name that the old link had is spelled as its author did. */
export function spellPath(path: string, old: { source: string; decoded: string }): string {
  const [sources, names] = [old.source.split("/"), old.decoded.split("/")];
  const spell = (name: string): string =>
    (sources.length === names.length && sources[names.indexOf(name)]) ||
    name.replace(/[ "#%&'():<>?[\]|]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return path.split("/").map(spell).join("/");
}

/** The parser gives only the whole link's span, whose text may hold an image or code that looks like a link. */
function findUrl(text: string, link: Link): Span | undefined {
  const source = text.slice(link.start, link.end);
  const openers = [...source.matchAll(link.kind === "definition" ? /\]:/g : /\]\(/g)];
  if (link.kind !== "definition") openers.reverse();
  for (const { index } of openers.slice(0, MAX_OPENERS)) {
    GAP.lastIndex = index + 2;
    GAP.test(source);
    const [start, end] = [GAP.lastIndex, destinationEnd(source, GAP.lastIndex)];
    const written = source.slice(start, end);
    if (written !== link.url && readOutline(`[](${written})`, 0).links[0]?.url !== link.url) continue;
    const bracket = written.startsWith("<") ? 1 : 0;
    return { start: link.start + start + bracket, end: link.start + end - bracket };
  }
  return undefined;
}

function destinationEnd(source: string, start: number): number {
  IN_ANGLE_BRACKETS.lastIndex = start;
  if (IN_ANGLE_BRACKETS.test(source)) return IN_ANGLE_BRACKETS.lastIndex;
  let end = start;
  for (let depth = 0; end < source.length && source.charCodeAt(end) > 0x20; end++) {
    if (source[end] === "\\" && /[()\\]/.test(source[end + 1] ?? "")) end++;
    else if (source[end] === "(") depth++;
    else if (source[end] === ")" && --depth < 0) break;
  }
  return end;
}
