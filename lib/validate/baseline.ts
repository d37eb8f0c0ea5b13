import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { violations } from "../base/schema.ts";
import { compareText } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { type Baseline, checkBaseline } from "./baseline.generated.ts";
import type { Result } from "./engine.ts";

export const BASELINE_FILE = "crewloop.baseline.json";

/** Survives moved lines and reworded messages. A hash, because the line may hold a credential. */
function fingerprint({ finding, file }: Result): string {
  const line = file.line(finding.line).trim();
  return `${finding.rule} ${createHash("sha256").update(line).digest("hex").slice(0, 12)}`;
}

function readBaseline(path: string): Baseline {
  const help = "Restore it from version control, or delete it and run `crewloop validate --update-baseline`.";
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (cause) {
    throw new CrewLoopError(`Cannot read the baseline ${path}: ${(cause as Error).message}`, help, { cause });
  }
  const [violation] = violations(checkBaseline, data);
  if (violation) throw new CrewLoopError(`${path}: ${violation.message}`, `${violation.help} ${help}`);
  return data as Baseline;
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

/** Accepts `results` as the state of the `checked` folders. Entries for other folders stay. */
export function updateBaseline(path: string, results: readonly Result[], checked: readonly string[]): void {
  const folder = dirname(path);
  const fresh = new Map<string, string[]>();
  for (const result of results) {
    const file = relativePosix(folder, result.file.path);
    if (!fresh.has(file)) fresh.set(file, []);
    fresh.get(file)?.push(fingerprint(result));
  }
  const kept = Object.entries(existsSync(path) ? readBaseline(path).files : {}).filter(
    ([file]) => !fresh.has(file) && !checked.some((root) => isInside(root, resolve(folder, file))),
  );
  const entries = [...kept, ...fresh].sort(([a], [b]) => compareText(a, b));
  const baseline: Baseline = {
    version: 1,
    files: Object.fromEntries(entries.map(([file, found]) => [file, found.sort()])),
  };
  writeFileAtomic(path, `${JSON.stringify(baseline, null, 2)}\n`);
}
