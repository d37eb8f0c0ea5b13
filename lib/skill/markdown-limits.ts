// The shapes on which a Markdown parser takes quadratic time, or overflows its stack.

import { LIMITS } from "../base/limits.ts";
import { formatNumber } from "../base/words.ts";
import { runFinder } from "./runs.ts";

/** Where Markdown goes past a limit. */
export interface ExceededLimit {
  offset: number;
  /** Completes "The text …". */
  reason: string;
  /** The offsets of the characters that the parser must not read as markup. */
  marks: number[];
}

const MARKER = String.raw`(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))`;
const FOOTNOTE = String.raw`\[\^[^\s\]]+\]:`;
/** Each ends with the marker that is one too many. */
const TOO_DEEP = new RegExp(
  [
    String.raw`^\uFEFF?(?:[ \t]*(?:${MARKER}|${FOOTNOTE})){${LIMITS.nesting + 1}}`,
    String.raw`^[ \t>]{${2 * LIMITS.nesting},}(?!>)${MARKER}`,
  ].join("|"),
  "gm",
);
/** At each of these, the parser reads to the end of the word in search of a bare address. */
const ADDRESS_MARK = /([_@]|(?<=www)\.|:(?=\/\/))/gi;
/** The markers of lists and fences are matched first, so that they are not captured. */
const EMPHASIS_MARK = new RegExp(String.raw`^(?:[ \t]|${MARKER})+(?:~{3,})?|^~{3,}|([*_~])`, "gm");

const findLongPrefixes = runFinder(/[ \t>*+\d.)-]/, LIMITS.nesting);
const findLongWords = runFinder(/[^ \t\r\n]/, LIMITS.wordLength + 1);

/** Everything that would be past a limit if it were prose. It may turn out to be code. */
export function findExceededLimits(body: string): ExceededLimit[] {
  return [...findDeepNesting(body), ...findCrowdedWords(body), ...findCrowdedParagraphs(body)];
}

function findDeepNesting(body: string): ExceededLimit[] {
  const reason = `nests deeper than the limit of ${LIMITS.nesting} levels`;
  if (findLongPrefixes(body).length === 0 && !body.includes("[^")) return [];
  return [...body.matchAll(TOO_DEEP)].map(({ 0: prefix, index }) => ({
    offset: index,
    reason,
    marks: [index + prefix.length - 1],
  }));
}

function findCrowdedWords(body: string): ExceededLimit[] {
  return findLongWords(body).flatMap(({ start, end }) => {
    const marks = offsetsOf(ADDRESS_MARK, body.slice(start, end), start);
    if (marks.length <= LIMITS.wordMarks) return [];
    const reason = `has a word of over ${formatNumber(LIMITS.wordLength)} characters with more than the limit of ${LIMITS.wordMarks} underscores or addresses`;
    return { offset: start, reason, marks };
  });
}

function findCrowdedParagraphs(body: string): ExceededLimit[] {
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
