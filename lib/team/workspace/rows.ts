import { CrewLoopError } from "../../base/errors.ts";
import { timestamp } from "./store.ts";

/** Whoever is writing: a person, or an agent on an assignment. */
export type Writer = { author: string; task: number | null; assignment: number | null };
export type Provenance = Writer & { created_at: string };

export const PERSON: Writer = { author: "person", task: null, assignment: null };

export function provenance({ author, task, assignment }: Writer): Provenance {
  return { author, task, assignment, created_at: timestamp() };
}

export function found<Row>(row: Row | undefined, what: string, help: string): Row {
  if (row === undefined) throw new CrewLoopError(`There is no ${what}.`, help);
  return row;
}

export const DEFAULT_LIMIT = 10;

export interface Paging {
  limit?: number;
  before?: number;
}

export interface Page<Item> {
  items: Item[];
  /** The `before` of the next page, or null on the last. */
  next_before: number | null;
}

/** `select` gives up to `count` rows whose id is below `before`, highest first. */
export function page<Item extends { id: number }>(
  { limit = DEFAULT_LIMIT, before = Number.MAX_SAFE_INTEGER }: Paging,
  select: (before: number, count: number) => Item[],
): Page<Item> {
  const rows = select(before, limit + 1);
  const items = rows.slice(0, limit);
  return { items, next_before: rows.length > limit ? (items.at(-1) as Item).id : null };
}
