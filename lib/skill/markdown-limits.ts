// The shapes on which a Markdown parser takes quadratic time, or overflows its stack.

import { LIMITS } from "../base/limits.ts";
import { formatNumber } from "../base/words.ts";
import { runFinder } from "./runs.ts";

/** Where Markdown goes past a limit. */
export interface Excess {
  offset: number;
  /** Completes "The text …". */
  reason: string;
  /** The offsets of the characters that the parser must not read as markup. */
  marks: number[];
}

const MARKER = String.raw`(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))`;
const MANY_MARKERS = new RegExp(String.raw`^(?:[ \t]*${MARKER}){${LIMITS.nesting + 1}}`);
const FAR_INDENTED = new RegExp(String.raw`^[ \t>]{${2 * LIMITS.nesting},}(?!>)${MARKER}`);
/** At each of these, the parser reads to the end of the word in search of a bare address. */
const ADDRESS_MARK = /([_@]|(?<=www)\.|:(?=\/\/))/gi;
/** The markers of lists and fences are matched first, so that they are not captured. */
const EMPHASIS_MARK = new RegExp(String.raw`^(?:[ \t]|${MARKER})+(?:~{3,})?|^~{3,}|([*_~])`, "gm");

const findLongPrefixes = runFinder(/[ \t>*+\d.)-]/, LIMITS.nesting);
const findLongWords = runFinder(/[^ \t\r\n]/, LIMITS.wordLength + 1);

/** Everything that would be past a limit if it were prose. It may turn out to be code. */
export function findExcesses(body: string): Excess[] {
  return [...findDeepNesting(body), ...findCrowdedWords(body), ...findCrowdedParagraphs(body)];
}

function findDeepNesting(body: string): Excess[] {
  const reason = `nests deeper than the limit of ${LIMITS.nesting} levels`;
  return findLongPrefixes(body).flatMap(({ start, end }) => {
    // Containers open at the start of a line, or after a footnote's label.
    if (start > 0 && !"\r\n:\uFEFF".includes(body[start - 1] as string)) return [];
    const prefix = body.slice(start, end);
    const lengths = [MANY_MARKERS, FAR_INDENTED].flatMap((shape) => shape.exec(prefix)?.[0].length ?? []);
    return lengths.length > 0 ? { offset: start, reason, marks: [start + Math.min(...lengths) - 1] } : [];
  });
}

function findCrowdedWords(body: string): Excess[] {
  return findLongWords(body).flatMap(({ start, end }) => {
    const marks = offsetsOf(ADDRESS_MARK, body.slice(start, end), start);
    if (marks.length <= LIMITS.wordMarks) return [];
    const reason = `has a word of over ${formatNumber(LIMITS.wordLength)} characters with more than the limit of ${LIMITS.wordMarks} underscores or addresses`;
    return { offset: start, reason, marks };
  });
}

function findCrowdedParagraphs(body: string): Excess[] {
  const limit = LIMITS.paragraphMarks;
  if (body.length <= limit) return [];
  let end = 0;
  return body.split(/(\n[ \t\r]*\n)/).flatMap((paragraph) => {
    const start = end;
    end += paragraph.length;
    const marks = paragraph.length > limit ? offsetsOf(EMPHASIS_MARK, paragraph, start) : [];
    if (marks.length <= limit) return [];
    const reason = `has more than the limit of ${formatNumber(limit)} emphasis marks in one paragraph`;
    return { offset: start, reason, marks };
  });
}

/** Where the pattern's first group matches, in a text that begins at `start`. */
function offsetsOf(pattern: RegExp, text: string, start: number): number[] {
  const offsets: number[] = [];
  for (const { 1: mark, index } of text.matchAll(pattern)) if (mark) offsets.push(start + index);
  return offsets;
}
