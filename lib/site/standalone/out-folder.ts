import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readConfig } from "../../base/data-file.ts";
import { CrewLoopError } from "../../base/errors.ts";
import { printable } from "../../base/words.ts";
import { followLink } from "../../skill/disk.ts";
import { SITE_RECORD } from "../../skill/pack-output.ts";
import { writeRecord } from "../record.ts";
import { checkSiteRecord } from "../site-record.generated.ts";

const CHOOSE_ANOTHER = "Choose a new or empty folder with --out.";

/** What an earlier build put in `out`. Throws if the folder is in use for something else; a `.git` in it is fine. */
export function earlierBuild(out: string): string[] {
  const kind = followLink(out);
  if (kind && kind !== "folder") throw new CrewLoopError(`${out} is not a folder.`, CHOOSE_ANOTHER);
  const present = kind ? readdirSync(out) : [];
  if (present.includes(SITE_RECORD)) {
    const { entries } = readConfig(join(out, SITE_RECORD), checkSiteRecord);
    return present.filter((name) => entries.includes(name));
  }
  const foreign = present.find((name) => !name.startsWith("."));
  if (foreign) throw conflictError(out, foreign);
  return [];
}

/** Puts a finished site in place of the earlier one. What others added beside it, such as a CNAME, stays. */
export function replaceSite(out: string, built: string): void {
  const earlier = earlierBuild(out);
  const names = readdirSync(built).filter((name) => name !== SITE_RECORD);
  const foreign = names.find((name) => !earlier.includes(name) && existsSync(join(out, name)));
  if (foreign) throw conflictError(out, foreign);
  // Recorded first, so that the next build can clear up after one that was killed.
  writeRecord(out, [...earlier, ...names]);
  for (const name of earlier) rmSync(join(out, name), { recursive: true });
  for (const name of names) cpSync(join(built, name), join(out, name), { recursive: true });
  writeRecord(out, names);
}

function conflictError(out: string, name: string): CrewLoopError {
  return new CrewLoopError(
    `${out} contains ${printable(name)}, which \`crewloop site build\` did not write. Nothing was changed.`,
    CHOOSE_ANOTHER,
  );
}
