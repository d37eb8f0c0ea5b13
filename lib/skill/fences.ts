import type { Span } from "../base/source-file.ts";

/** A line that looks like a code fence, whatever a parser would make of it. */
export interface FenceLine extends Span {
  /** Indentation, and the markers of any quotes, lists or footnotes. */
  prefix: string;
  marker: string;
  info: string;
}

export function fenceLines(text: string): FenceLine[] {
  const lines: FenceLine[] = [];
  for (const needle of ["```", "~~~"]) {
    for (let at = text.indexOf(needle); at >= 0; ) {
      const start = text.lastIndexOf("\n", at) + 1;
      const lineEnd = text.indexOf("\n", at);
      const end = lineEnd < 0 ? text.length : lineEnd;
      let afterMarker = at + 3;
      while (text[afterMarker] === needle[0]) afterMarker++;
      const prefix = text.slice(start, at);
      // Markdown's white space is narrower than `trim`'s: a no-break space after a fence keeps it from closing.
      const rest = text.slice(afterMarker, end);
      const info = /[^ \t\r]/.test(rest) ? rest.trim() || rest : "";
      const isInlineCode = needle === "```" && info.includes("`");
      if (!isInlineCode && (prefix === "" || opensLine(prefix))) {
        lines.push({ start, end, prefix, marker: text.slice(at, afterMarker), info });
      }
      at = text.indexOf(needle, end);
    }
  }
  return lines.sort((a, b) => a.start - b.start);
}

/** Only markers stand before the fence, or before it and after what may be a footnote's label. */
function opensLine(prefix: string): boolean {
  const label = prefix.lastIndexOf("]:");
  return !/[^\s>*+\d.)-]/.test(label < 0 ? prefix : prefix.slice(label + 2));
}

/** A fenced block as its author saw it. */
export interface IntendedBlock extends Span {
  /** It holds another fence of the same length, at whose end Markdown ends this one too. */
  isCutShort: boolean;
}

/** Pairs fences as writers do, who take one that names a language to open a block even inside another. */
export function intendedBlocks(text: string): IntendedBlock[] {
  const blocks: IntendedBlock[] = [];
  let open: FenceLine | undefined;
  let [depth, isCutShort] = [0, false];
  for (const fence of fenceLines(text)) {
    if (!open) {
      [open, depth, isCutShort] = [fence, 1, false];
    } else if (fence.marker.startsWith(open.marker)) {
      depth += fence.info === "" ? -1 : 1;
      isCutShort ||= depth > 1;
      if (depth > 0) continue;
      blocks.push({ start: open.start, end: fence.end, isCutShort });
      open = undefined;
    }
  }
  return blocks;
}
