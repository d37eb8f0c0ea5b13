import { join, resolve } from "node:path";
import { groupBy } from "../base/group-by.ts";
import { relativePosix } from "../base/paths.ts";
import { count, list, printable } from "../base/words.ts";
import { originalPath } from "../crew/extend/origin.ts";
import type { Collection } from "../skill/collection.ts";
import { groupBySkillSet } from "../skill/groups.ts";
import { ARCHIVE_EXTENSION, PLUGIN_FOLDER } from "../skill/pack-output.ts";
import { REASONS } from "../validate/shipped/policy.ts";
import { describeIgnoredSkills, describeOmissions } from "./omissions.ts";
import type { PackResult } from "./pack.ts";

type Show = (path: string) => string;

/** More names than this are counted and not listed. */
const NAMED = 5;

/** What a pack did, for people. Refusals come last, where they are seen. */
export function describePack(result: PackResult, collection: Collection, cwd: string): string {
  const { dangling, unlisted } = collection;
  const show: Show = (path) => relativePosix(cwd, originalPath(collection, resolve(cwd, path))) || ".";
  const sections = [
    describeCopies(result, show),
    [
      ...dangling.map((path) => `Skipped ${show(path)}, which ${REASONS.dangling}.`),
      ...[...unlisted].map(([path, code]) => `Skipped ${show(path)}, which cannot be listed (${code}).`),
      ...describeIgnoredSkills(collection, show),
      ...result.packed.flatMap(({ bundle }) =>
        describeOmissions(bundle).map((clause) => `${bundle.name}: ${clause}.`),
      ),
    ],
    describeBackup(result),
    describeUploads(result),
    result.refused.flatMap(({ skill, findings }) => [
      `Refused ${skill.name}:`,
      ...findings.flatMap(({ file, line, message, help }) => [
        `  ${show(file)}:${line} ${message}`,
        `  ${help}`,
      ]),
    ]),
    summarise(result, show),
  ];
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(printable).join("\n"));
  return `${texts.join("\n\n")}\n`;
}

/** A whole mirror or translation takes one line. */
function describeCopies({ copies }: PackResult, show: Show): string[] {
  const mains = new Map(copies.map(({ skill, main }) => [skill, main.dir]));
  const lines = [...groupBySkillSet([...mains.keys()])].flatMap(([setFolder, skills]) =>
    skills.length > NAMED
      ? `  ${count(skills.length, "skill")} in ${show(setFolder)}`
      : skills.map((skill) => `  ${show(skill.dir)}, for ${show(mains.get(skill) as string)}`),
  );
  return lines.length > 0 ? ["Skills that share a name are packed once. Skipped:", ...lines] : [];
}

function describeBackup({ backup }: PackResult): string[] {
  if (!backup) return [];
  return [`Backed up files that may contain your edits to ${backup.folder}:`, `  ${nameSome(backup.paths)}`];
}

function describeUploads({ packed }: PackResult): string[] {
  const refusals = packed.flatMap(({ bundle, uploadRefusals }) =>
    uploadRefusals.map(({ message }) => ({ message, archive: bundle.name + ARCHIVE_EXTENSION })),
  );
  const lines = [...groupBy(refusals, ({ message }) => message)].map(
    ([message, group]) => `  ${nameSome(group.map(({ archive }) => archive))}: ${message}`,
  );
  if (lines.length === 0) return [];
  return [
    "Packed, but Claude's skill upload would refuse these (`crewloop validate --strict` shows each place):",
    ...lines,
  ];
}

function nameSome(names: readonly string[]): string {
  return list([...names.slice(0, NAMED), ...(names.length > NAMED ? [`${names.length - NAMED} more`] : [])]);
}

function summarise({ out, plugin, packed, refused }: PackResult, show: Show): string[] {
  const lines =
    packed.length === 0
      ? ["No skill was packed."]
      : [
          `Packed ${count(packed.length, "skill")}.`,
          `  Archives: ${show(join(out, `*${ARCHIVE_EXTENSION}`))}`,
          `  Plugin:   ${show(join(out, PLUGIN_FOLDER))} (${plugin.name} ${plugin.version})`,
        ];
  if (refused.length > 0) lines.push(`Refused ${count(refused.length, "skill")}.`);
  return lines;
}
