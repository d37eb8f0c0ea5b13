import { queryTerms } from "../../base/search-terms.ts";
import { type Hit, PAGES_FILE, type Shard, shardOf, shorten } from "./format.ts";

/** Fetches one file of an index. */
export type Loader = <Data>(name: string) => Promise<Data>;

const MAX_WORDS = 16;
/** What a word is worth where the query holds only its start. */
const PREFIX_SHARE = 0.5;

/** The pages of these indexes that hold every word of the query, or a word that starts with it, best first. */
export async function search(query: string, indexes: readonly Loader[]): Promise<Hit[]> {
  const words = queryTerms(query).slice(0, MAX_WORDS).map(shorten);
  if (words.length === 0) return [];
  const scored = await Promise.all(indexes.map((load) => searchOne(words, load)));
  return scored
    .flat()
    .sort((a, b) => b.score - a.score)
    .map(({ hit }) => hit);
}

async function searchOne(words: string[], load: Loader): Promise<{ hit: Hit; score: number }[]> {
  const [pages, matches] = await Promise.all([
    load<Hit[]>(PAGES_FILE),
    Promise.all(words.map(async (word) => weightsOf(word, await load<Shard>(`${shardOf(word)}.json`)))),
  ]);
  return pages.flatMap((hit, page) => {
    if (!matches.every((weights) => weights.has(page))) return [];
    return { hit, score: matches.reduce((sum, weights) => sum + (weights.get(page) as number), 0) };
  });
}

function weightsOf(wanted: string, shard: Shard): Map<number, number> {
  const weights = new Map<number, number>();
  for (const [word, postings] of shard) {
    if (!word.startsWith(wanted)) continue;
    for (let at = 0; at < postings.length; at += 2) {
      const page = postings[at] as number;
      const weight = (postings[at + 1] as number) * (word === wanted ? 1 : PREFIX_SHARE);
      weights.set(page, Math.max(weight, weights.get(page) ?? 0));
    }
  }
  return weights;
}
