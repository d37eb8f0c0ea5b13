// An inverted index cut into shards by the start of each word, so that a search fetches a few small files
// however large the site is. The build and the browser share this file.

export interface Hit {
  title: string;
  href: string;
  /** The page or skill that it is part of. */
  where: string;
  summary: string;
}

/** Each word with its postings: a page's number and the word's weight there, again and again. */
export type Shard = [word: string, postings: number[]][];

export const SHARDS = 64;
export const PAGES_FILE = "pages.json";

/** Words are cut to this length, in the index and in a query. */
export const shorten = (word: string): string => word.slice(0, 40);

/** A word lies in the same shard as all that it is a prefix of, unless it is a single letter. */
export function shardOf(word: string): number {
  return (word.charCodeAt(0) * 31 + (word.charCodeAt(1) || 0)) % SHARDS;
}
