// Sources change behind the workspace's back, so a search reads the files as they are, and keeps no index.

import { CrewLoopError } from "../../base/errors.ts";
import { truncate } from "../../base/words.ts";
import { listSources, type Source, textIn, textsOf } from "./knowledge.ts";
import { DEFAULT_LIMIT } from "./rows.ts";
import type { Store } from "./store.ts";
import { fold, queryTerms } from "./terms.ts";

/** BM25's usual constants: how soon repeats stop counting, and how much a long file is marked down. */
const [SATURATION, LENGTH_WEIGHT] = [1.2, 0.75];
const EXCERPT_LENGTH = 400;

export interface Passage {
  source: string;
  path: string;
  line: number;
  excerpt: string;
}

interface Tally {
  source: Source;
  path: string;
  length: number;
  /** How often each term occurs. */
  counts: number[];
}

/** A Latin word matches from its start, and may go on unless it is short: "refund" finds "refunds". */
function patternOf(term: string): RegExp {
  if (!/^[a-z\d]+$/.test(term)) return new RegExp(term, "g");
  return new RegExp(`(?<![a-z\\d])${term}${term.length < 4 ? "(?![a-z\\d])" : ""}`, "g");
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** The best files by BM25, each with its line that holds most of the query. */
export async function searchKnowledge(
  store: Store,
  query: string,
  limit: number = DEFAULT_LIMIT,
): Promise<Passage[]> {
  const sources = listSources(store);
  if (sources.length === 0) {
    throw new CrewLoopError(
      "No source has been approved.",
      "A person approves one with `crewloop workspace source add`.",
    );
  }
  const patterns = queryTerms(query).map(patternOf);
  const countIn = (text: string): number[] => {
    const folded = fold(text);
    return patterns.map((pattern) => folded.match(pattern)?.length ?? 0);
  };
  const files: Tally[] = [];
  for (const source of sources) {
    for await (const { path, text } of textsOf(source)) {
      files.push({ source, path, length: text.length, counts: countIn(`${path}\n${text}`) });
    }
  }

  const rarity = patterns.map((_, term) => {
    const holders = files.filter(({ counts }) => counts[term]).length;
    return Math.log(1 + (files.length - holders + 0.5) / (holders + 0.5));
  });
  const weigh = (counts: number[], damping: number): number =>
    sum(counts.map((count, term) => count && ((rarity[term] as number) * count) / (count + damping)));
  const usualLength = sum(files.map(({ length }) => length)) / files.length;
  const scoreOf = ({ counts, length }: Tally): number =>
    weigh(counts, SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / usualLength));

  return files
    .map((file) => ({ ...file, score: scoreOf(file) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ source, path }) => {
      const lines = (textIn(source, path) ?? "").split("\n");
      const weights = lines.map((line) => weigh(countIn(line), 0));
      const index = weights.indexOf(weights.reduce((most, weight) => Math.max(most, weight)));
      const excerpt = truncate(lines[index]?.trim() ?? "", EXCERPT_LENGTH);
      return { source: source.name, path, line: index + 1, excerpt };
    });
}
