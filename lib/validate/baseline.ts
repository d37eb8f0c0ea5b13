import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readJsonFile } from "../base/data-file.ts";
import { sha256 } from "../base/digest.ts";
import { groupBy } from "../base/group-by.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { compareText } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { type Baseline, checkBaseline } from "./baseline.generated.ts";
import type { Result } from "./engine.ts";
import type { Rule } from "./rule.ts";
import { mayBeCustom } from "./rule-ids.ts";

export const BASELINE_FILE = "crewloop.baseline.json";

/** Survives moved lines and reworded messages. A hash, because the line may hold a credential. */
function fingerprint({ finding, file }: Result): string {
  const line = file.line(finding.line).trim();
  return `${finding.rule} ${sha256(line).slice(0, 12)}`;
}

function readBaseline(path: string): Baseline {
  const help = "Restore it from version control, or delete it and run `crewloop validate --update-baseline`.";
  return readJsonFile(path, checkBaseline, help);
}

/** The results that the baseline does not account for. Each of its entries excuses one finding. */
export function subtractBaseline(path: string, results: readonly Result[]): Result[] {
  const excuses = new Map<string, number>();
  for (const [file, entries] of Object.entries(readBaseline(path).files)) {
    for (const entry of entries) excuses.set(`${file} ${entry}`, (excuses.get(`${file} ${entry}`) ?? 0) + 1);
  }
  return results.filter((result) => {
    const key = `${relativePosix(dirname(path), result.file.path)} ${fingerprint(result)}`;
    const left = excuses.get(key) ?? 0;
    excuses.set(key, left - 1);
    return left <= 0;
  });
}

/** Accepts `results` as the state of the `checked` folders. Entries stay for other folders, and for custom rules that are not `loaded`. */
export function updateBaseline(
  path: string,
  results: readonly Result[],
  checked: readonly string[],
  loaded: readonly Rule[],
): void {
  const folder = dirname(path);
  const fresh = groupBy(results, ({ file }) => relativePosix(folder, file.path));
  const ran = new Set([...loaded.map(({ id }) => id), ...results.map(({ finding }) => finding.rule)]);
  const files = new Map([...fresh].map(([file, found]) => [file, found.map(fingerprint)]));
  for (const [file, old] of Object.entries(existsSync(path) ? readBaseline(path).files : {})) {
    const wasChecked = fresh.has(file) || checked.some((root) => isInside(root, resolve(folder, file)));
    const kept = old.filter((entry) => {
      const [id = ""] = entry.split(" ");
      return !wasChecked || (!ran.has(id) && mayBeCustom(id) && existsSync(resolve(folder, file)));
    });
    if (kept.length > 0) files.set(file, [...kept, ...(files.get(file) ?? [])]);
  }
  const entries = [...files].sort(([a], [b]) => compareText(a, b));
  const baseline: Baseline = {
    version: 1,
    files: Object.fromEntries(entries.map(([file, found]) => [file, found.sort()])),
  };
  writeFileAtomic(path, `${JSON.stringify(baseline, null, 2)}\n`);
}
