import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import MiniSearch from "minisearch";
import { isSecretFile } from "../secrets/files.ts";
import { maskCode } from "../secrets/literals.ts";
import type { Story } from "./prd.ts";

const LARGEST_FILE = 200_000;
/** More repeats of a word would hardly move a file's rank, and each costs time to index. */
const MOST_REPEATS = 4;
const EXTRACT = { files: 6, lines: 50, characters: 2500 };
const GENERATED =
  /(?:^|\/)(?:\.craft|node_modules|vendor|dist)\/|[.-]lock(?:\.\w+)?$|\.(?:min\.\w+|map|svg|snap)$|prd\.json$/;
const FILLER = new Set(
  `the and for that with this from are can not has have was will want should when then than into its all any each
  add new use user pass typecheck`.split(/\s+/),
);

/** A story's words, cut to stems that also begin their other forms. Scripts without spaces give pairs of characters. */
function termsOf({ title, description = "", acceptanceCriteria }: Story): string[] {
  const text = [title, description, ...acceptanceCriteria].join(" ").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const words =
    text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{2}|[\p{L}\p{N}]{3,40}/gu) ?? [];
  const stems = words.map((word) => word.replace(/(?<=.{4})(?:ing|ed|es|s|e)$/, ""));
  return [...new Set(stems)].filter((stem) => !FILLER.has(stem));
}

function readCode(dir: string, path: string): string | undefined {
  if (GENERATED.test(path) || isSecretFile(basename(path))) return undefined;
  const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_FILE) return undefined;
  const text = readFileSync(join(dir, path), "utf8");
  return text.includes("\0") ? undefined : text;
}

/** Ranks a repository's files for each story. Every query is known beforehand, so only their words are indexed. */
export class CodeSearch {
  readonly #vocabulary: RegExp;
  readonly #index: MiniSearch;
  /** Every step of a story is shown the same files. */
  readonly #hits = new Map<Story, string[]>();

  constructor(stories: readonly Story[]) {
    const terms = [...new Set(stories.flatMap(termsOf))].sort((a, b) => b.length - a.length);
    this.#vocabulary = new RegExp(terms.join("|") || "(?!)", "g");
    this.#index = new MiniSearch({
      fields: ["id", "text"],
      tokenize: (text) => this.#find(text),
      processTerm: (term) => term,
      autoVacuum: false,
      searchOptions: { boost: { id: 3 }, tokenize: (query) => query.split(" ") },
    });
  }

  /** Takes in these files as they now are in `dir`. */
  update(dir: string, paths: readonly string[]): void {
    for (const id of paths) {
      if (this.#index.has(id)) this.#index.discard(id);
      const text = readCode(dir, id);
      if (text !== undefined) this.#index.add({ id, text });
    }
  }

  /** The best passage of each of the best files. */
  extract(dir: string, story: Story): { place: string; text: string }[] {
    const terms = new Set(termsOf(story));
    const hits =
      this.#hits.get(story) ??
      this.#index
        .search([...terms].join(" "))
        .slice(0, EXTRACT.files)
        .map(({ id }): string => id);
    this.#hits.set(story, hits);
    return hits.flatMap((id) => {
      const code = readCode(dir, id);
      if (code === undefined) return [];
      // Masked whole, since the passage may begin in the middle of a key.
      const lines = maskCode(code, id).split(/\r?\n/);
      const scores = lines.map((line) => new Set(this.#find(line).filter((term) => terms.has(term))).size);
      const best = scores.reduce((top, score, index) => (score > (scores[top] as number) ? index : top), 0);
      const start = Math.max(Math.min(best - 10, lines.length - EXTRACT.lines), 0);
      const text = lines
        .slice(start, start + EXTRACT.lines)
        .join("\n")
        .slice(0, EXTRACT.characters);
      return { place: `${id}, from line ${start + 1}`, text };
    });
  }

  /** The known terms that begin a word, or a hump of a camel-cased name. */
  #find(text: string): string[] {
    const lower = text.toLowerCase();
    const isLetter = (code: number): boolean => code >= 97 && code <= 122;
    const found: string[] = [];
    const times = new Map<string, number>();
    for (const { 0: term, index } of lower.matchAll(this.#vocabulary)) {
      if (isLetter(lower.charCodeAt(index - 1)) && isLetter(text.charCodeAt(index))) continue;
      const seen = times.get(term) ?? 0;
      if (seen === MOST_REPEATS) continue;
      times.set(term, seen + 1);
      found.push(term);
    }
    return found;
  }
}
