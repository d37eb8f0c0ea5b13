// The ledger's rows.

import { CrewLoopError } from "../../../base/errors.ts";
import { code } from "../../../base/words.ts";
import { type Store, timestamp, type Value } from "../../workspace/store.ts";
import { ROUTINE_LIMITS } from "../limits.ts";
import { type Action, digestOf } from "../policy.ts";
import type { Snapshot } from "../repository.ts";

export interface PageReport {
  path: string;
  passed: boolean;
  tries: number;
  faults: string[];
}

/** What is known so far. Each kind of effect fills in its own part. */
export interface Result extends Partial<Snapshot> {
  branch?: string;
  pull_number?: number;
  pull_url?: string;
  merge_sha?: string;
  expected_revision_verified?: boolean;
  deployment_id?: string;
  deployment_status?: string;
  pages?: PageReport[];
  smoke_verified?: boolean;
}

export interface Effect {
  id: number;
  occurrence: number;
  step_key: string;
  kind: Action;
  input: Record<string, string>;
  /**
   * `pending`: not yet attempted. `unknown`: attempted, with no reply. `waiting`: for the provider to finish.
   * `refused`: nothing was written. `failed`: it happened and went wrong.
   */
  state: "pending" | "unknown" | "waiting" | "succeeded" | "refused" | "failed";
  result: Result;
  note: string | null;
  /** `acknowledged`: the provider answered our write. `observed`: the result was found, and anyone may have caused it. */
  attribution: "acknowledged" | "observed" | null;
  created_at: string;
  attempted_at: string | null;
  /** When its state or result last changed. */
  changed_at: string;
  poll_at: string;
}

export const SMOKE_KEY = "smoke";

export function isOpen({ state }: Effect): boolean {
  return state === "pending" || state === "unknown" || state === "waiting";
}

function select(store: Store, where: string, ...values: Value[]): Effect[] {
  return store
    .all<Effect & { input: string; result: string }>(
      `SELECT * FROM effects WHERE ${where} ORDER BY id`,
      ...values,
    )
    .map((row) => ({ ...row, input: JSON.parse(row.input), result: JSON.parse(row.result) }));
}

export function effectsOf(store: Store, occurrence: number): Effect[] {
  return select(store, "occurrence = ?", occurrence);
}

export function readEffect(store: Store, id: number): Effect {
  return select(store, "id = ?", id)[0] as Effect;
}

/** Stores an intent, or gives the effect that its key already names. */
export function intend(
  store: Store,
  occurrence: number,
  step_key: string,
  kind: Action,
  input: Effect["input"],
): Effect {
  const effects = effectsOf(store, occurrence);
  const same = effects.find((effect) => effect.step_key === step_key);
  if (same?.kind === kind && digestOf(same.input) === digestOf(input)) return same;
  if (same || (step_key === SMOKE_KEY && kind !== "smoke"))
    throw new CrewLoopError(
      `The step_key ${code(step_key)} was already used with different input.`,
      "Repeat that input exactly, or read the effect with crew_routine_effect_status.",
    );
  // Or else a fresh key would be a way to write twice.
  const earlier = effects.find((effect) => effect.kind === kind && effect.state !== "refused");
  if (earlier)
    throw new CrewLoopError(
      `This occurrence already has its ${code(kind)}, under the step_key ${code(earlier.step_key)}.`,
      "Read it with crew_routine_effect_status.",
    );
  if (effects.length >= ROUTINE_LIMITS.effects && kind !== "smoke")
    throw new CrewLoopError(
      `This occurrence has reached its limit of ${ROUTINE_LIMITS.effects} effects.`,
      "Stop, and say what is left.",
    );
  const now = timestamp();
  const times = { created_at: now, changed_at: now, poll_at: now };
  const row = { occurrence, step_key, kind, input: JSON.stringify(input), state: "pending", ...times };
  return readEffect(store, store.insert("effects", row));
}

/** A result is added to what was known. */
export function updateEffect(store: Store, id: number, changes: Partial<Effect>): Effect {
  const old = readEffect(store, id);
  const { state, note, attribution, attempted_at, poll_at } = { ...old, ...changes };
  const result = JSON.stringify({ ...old.result, ...changes.result });
  const changed_at =
    state === old.state && result === JSON.stringify(old.result) ? old.changed_at : timestamp();
  const row = { state, note, attribution, attempted_at, poll_at, result, changed_at };
  const sql = `UPDATE effects SET ${Object.keys(row).map((column) => `${column} = ?`)} WHERE id = ?`;
  store.transaction(() => store.run(sql, ...Object.values(row), id));
  return readEffect(store, id);
}
