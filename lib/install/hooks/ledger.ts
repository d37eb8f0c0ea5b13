import { existsSync } from "node:fs";
import { join } from "node:path";
import { readDataFile } from "../../base/data-file.ts";
import { sha256 } from "../../base/digest.ts";
import { CrewLoopError } from "../../base/errors.ts";
import { stateFolder } from "../../base/state.ts";
import { splice } from "./editor.ts";
import { checkHookLedger, type HookedFile, type HookLedger, type Undo } from "./hook-ledger.generated.ts";

export type { HookedFile };

export function ledgerPath(): string {
  return join(stateFolder(), "hook-ledger.json");
}

export function readLedger(): HookedFile[] {
  if (!existsSync(ledgerPath())) return [];
  const { data, faults } = readDataFile<HookLedger>(ledgerPath(), checkHookLedger);
  if (data) return data.files;
  throw new CrewLoopError(
    `${ledgerPath()} is damaged, or from a newer CrewLoop. ${faults[0]?.message}`,
    "Delete it, then run `crewloop install` to write it again.",
  );
}

export function formatLedger(files: readonly HookedFile[]): string | undefined {
  return files.length > 0 ? `${JSON.stringify({ version: 1, files }, null, 2)}\n` : undefined;
}

/** The one replacement that turns `stripped` back into `original`, if they differ. */
export function undoFor(stripped: string, original: string | undefined): Undo | undefined {
  if (original === undefined || stripped === original) return undefined;
  let [start, tail] = [0, 0];
  const shorter = Math.min(stripped.length, original.length);
  while (start < shorter && stripped[start] === original[start]) start++;
  while (start + tail < shorter && stripped.at(-1 - tail) === original.at(-1 - tail)) tail++;
  const text = original.slice(start, original.length - tail);
  return { digest: sha256(stripped), start, end: stripped.length - tail, text };
}

/** Text that the user has edited since stays as it is. */
export function applyUndo(stripped: string, undo: Undo | undefined): string {
  return undo?.digest === sha256(stripped) ? splice(stripped, undo, undo.text) : stripped;
}
