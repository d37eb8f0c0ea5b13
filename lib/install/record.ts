import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { CrewLoopError, systemCode } from "../base/errors.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { violations } from "../base/schema.ts";
import { compareText } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { type Copy, checkInstallRecord, type InstallRecord } from "./installed.generated.ts";
import type { Scope } from "./scope.ts";

export type { Copy, InstallRecord };

/** Stands among the agent ids of a copy whose folder was named with `--target`. */
export const TARGET = "target";
/** How the record names the crew that comes with this package. */
export const OWN_SOURCE = "crewloop";
/** The source of the skill that `craft init` installs. */
export const CRAFT_SOURCE = "crewloop craft";

function recordPath({ state }: Scope): string {
  return join(state, "installed.json");
}

export function pathOf({ folder, name }: Pick<Copy, "folder" | "name">): string {
  return join(folder, name);
}

/** The record as it was last saved, with absolute paths. */
export function loadRecord(scope: Scope): InstallRecord {
  const path = recordPath(scope);
  if (!existsSync(path)) return { version: 1, created: [], skills: [] };
  const refuse = (fault: string, help: string): CrewLoopError => new CrewLoopError(`${path}: ${fault}`, help);
  const help = "Fix or restore the file, or delete it and run `crewloop install --force`.";
  let data: unknown;
  try {
    // Trimming also drops a byte-order mark.
    data = JSON.parse(readFileSync(path, "utf8").trim());
  } catch (error) {
    if (systemCode(error)) throw error;
    throw refuse(`The file is not valid JSON. ${(error as Error).message}.`, help);
  }
  const faults = violations(checkInstallRecord, data);
  const newer = faults.find(({ path, keyword }) => path[0] === "version" && keyword === "const");
  if (faults[0]) throw refuse((newer ?? faults[0]).message, newer?.help ?? help);
  const { project } = scope;
  if (!project) return data as InstallRecord;
  // A project's record comes with its checkout, and must not send `uninstall` elsewhere.
  return mapFolders(data as InstallRecord, (folder) => {
    const absolute = resolve(project, folder);
    if (isInside(project, absolute)) return absolute;
    throw refuse(`The folder ${folder} is outside the project.`, help);
  });
}

/** Saves in a fixed order, so that a committed record changes only with the skills. An empty one is deleted. */
export function saveRecord(scope: Scope, { version, created, skills }: InstallRecord): void {
  const { project } = scope;
  if (skills.length + created.length === 0) {
    rmSync(recordPath(scope), { force: true });
    return;
  }
  const stored = mapFolders({ version, created, skills }, (folder) =>
    project ? relativePosix(project, folder) || "." : folder,
  );
  stored.created.sort();
  stored.skills.sort((a, b) => compareText(a.folder, b.folder) || compareText(a.name, b.name));
  writeFileAtomic(recordPath(scope), `${JSON.stringify(stored, null, 2)}\n`);
}

function mapFolders(record: InstallRecord, map: (folder: string) => string): InstallRecord {
  return {
    ...record,
    created: record.created.map(map),
    skills: record.skills.map((copy) => ({ ...copy, folder: map(copy.folder) })),
  };
}

/** What becomes of one entry of a record. Without `after` it is dropped. */
export interface Revision {
  folder: string;
  name: string;
  after?: Copy;
}

export function revise(copies: readonly Copy[], revisions: readonly Revision[]): Copy[] {
  const byPath = new Map(copies.map((copy) => [pathOf(copy), copy]));
  for (const revision of revisions) {
    if (revision.after) byPath.set(pathOf(revision), revision.after);
    else byPath.delete(pathOf(revision));
  }
  return [...byPath.values()];
}
