import { indexTerms, queryTerms } from "../../base/search-terms.ts";
import {
  DEFAULT_LIMIT,
  found,
  type Page,
  type Paging,
  type Provenance,
  page,
  provenance,
  type Writer,
} from "./rows.ts";
import type { Store } from "./store.ts";

export interface Memory extends Provenance {
  id: number;
  text: string;
  source: string | null;
}

export function saveMemory(
  store: Store,
  writer: Writer,
  { text, source }: { text: string; source?: string },
): Memory {
  const row = { text, source: source ?? null, ...provenance(writer) };
  const id = store.insert("memories", row);
  store.insert("memory_index", { rowid: id, terms: indexTerms(`${text} ${source ?? ""}`).join(" ") });
  return { id, ...row };
}

const SEARCH = `SELECT memories.* FROM
  (SELECT rowid, rank FROM memory_index WHERE memory_index MATCH ? ORDER BY rank, rowid DESC LIMIT ?) AS hits
  JOIN memories ON id = hits.rowid ORDER BY rank, id DESC`;

/** The entries that hold every word, or failing that any of them, ranked by BM25. */
export function searchMemory(store: Store, query: string, limit: number = DEFAULT_LIMIT): Memory[] {
  const terms = queryTerms(query).map((term) => `"${term}"`);
  if (terms.length === 0) return [];
  const withAll = store.all<Memory>(SEARCH, terms.join(" AND "), limit);
  return withAll.length > 0 ? withAll : store.all(SEARCH, terms.join(" OR "), limit);
}

export function listMemories(store: Store, paging: Paging): Page<Memory> {
  const sql = "SELECT * FROM memories WHERE id < ? ORDER BY id DESC LIMIT ?";
  return page(paging, (before, count) => store.all(sql, before, count));
}

export function forgetMemory(store: Store, id: number): Memory {
  const row = store.get<Memory>("SELECT * FROM memories WHERE id = ?", id);
  const memory = found(row, `memory ${id}`, "Search the memory to find its number.");
  store.run("DELETE FROM memories WHERE id = ?", id);
  store.run("DELETE FROM memory_index WHERE rowid = ?", id);
  return memory;
}
