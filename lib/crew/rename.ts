// Renames a skill or role everywhere in its crew or folder.

import { existsSync, renameSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { CrewLoopError } from "../base/errors.ts";
import { resolveLinks } from "../base/locations.ts";
import { didYouMean } from "../base/nearest.ts";
import { ancestors, isInside } from "../base/paths.ts";
import { applyEdits, type Edit, readSource, type Span } from "../base/source-file.ts";
import { code } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { type Collection, loadCollection } from "../skill/collection.ts";
import { skillSetFolder } from "../skill/groups.ts";
import { uniqueIds } from "../skill/ids.ts";
import { toSkillName } from "../skill/name.ts";
import type { Skill } from "../skill/skill.ts";
import { type Crew, DONE, INVOKER, type Role } from "./crew.ts";
import { extensionsOf } from "./extend/collection.ts";
import { keyOrigin, originOf } from "./extend/origin.ts";
import { listFiles } from "./files.ts";
import { type FoundCrew, findCrew, nearestCrew } from "./find.ts";
import { brokenRoleNames } from "./names.ts";
import { readCrew } from "./read.ts";
import { type Renaming, renameInText } from "./rename-text.ts";
import { regenerate } from "./scaffold.ts";

export interface Renamed {
  folder: { from: string; to: string };
  /** The lines that change, in the files as they were. */
  changed: Line[];
  /** Lines with the old name that may mean something else, for a person to read. */
  left: Line[];
}

export interface Line {
  path: string;
  line: number;
  text: string;
}

/** Checks everything before it writes anything. */
export function rename(dir: string, from: string, to: string, dryRun: boolean): Renamed {
  const found = nearestCrew(dir) ? findCrew(dir) : undefined;
  const inCrew = found?.source?.skills.some(({ name }) => name === from) ? found : undefined;
  const root = resolveLinks(inCrew?.root ?? resolve(dir));
  const collection = loadCollection(root, { allowsNoSkill: true });
  const skill = chooseSkill(collection, inCrew, from, found);
  const isRole = Boolean(inCrew?.source?.roles.has(from));
  const target = join(dirname(skill.dir), to);
  const others = collection.skills.filter((other) => skillSetFolder(other) === skillSetFolder(skill));
  checkName(to, isRole, [...others, ...(inCrew?.source?.skills ?? [])]);
  if (target !== skill.dir && existsSync(target))
    throw new CrewLoopError(`${target} already exists.`, "Choose another name.");

  const exact = inCrew?.crew && isRole ? roleNameEdits(inCrew, from, to) : new Map<string, Edit[]>();
  if (skill.fields.name) exact.set(skill.file.path, [nameEdit(skill.frontmatter.locate(["name"]).value, to)]);
  const renaming: Renaming = { from, to, root, skill, crew: isRole ? inCrew?.crew : undefined };
  // Installed copies, mirrors and translations are sets of their own.
  const foreign = new Set(
    collection.skills
      .filter((other) => other.crewRoot !== skill.crewRoot || (!inCrew && !others.includes(other)))
      .map(({ dir }) => dir),
  );
  const owners = new Set(collection.skills.map(({ dir }) => dir));
  const isWanted = (path: string): boolean =>
    !foreign.has(path) && (basename(path) !== ".crewloop" || isInside(path, skill.dir));

  const result: Renamed = { folder: { from: skill.dir, to: target }, changed: [], left: [] };
  const texts = new Map<string, string>();
  for (const path of listFiles(root, collection.disk, isWanted)) {
    if (collection.disk.list(dirname(path)).get(basename(path)) !== "file") continue;
    const file = readSource(path);
    if (file.fault) continue;
    const owner = [...ancestors(path)].find((folder) => owners.has(folder));
    const { edits, unsure } = renameInText(file, owner, exact.get(path) ?? [], renaming);
    const lines = (spans: Span[], text: (line: number) => string): Line[] =>
      [...new Set(spans.map(({ start }) => file.position(start).line))]
        .sort((a, b) => a - b)
        .map((line) => ({ path, line, text: text(line).trim() }));
    const text = applyEdits(file.text, edits);
    const newLines = edits.length + unsure.length > 0 ? text.split("\n") : [];
    result.changed.push(...lines(edits, (line) => newLines[line - 1] ?? ""));
    result.left.push(...lines(unsure, (line) => newLines[line - 1] ?? ""));
    if (edits.length > 0) texts.set(path, text);
  }
  if (dryRun) return result;
  renameSync(skill.dir, target);
  for (const [path, text] of texts)
    writeFileAtomic(isInside(skill.dir, path) ? target + path.slice(skill.dir.length) : path, text);
  if (isRole) regenerate(root);
  return result;
}

function chooseSkill(
  collection: Collection,
  inCrew: FoundCrew | undefined,
  name: string,
  found?: FoundCrew,
): Skill {
  const own = inCrew
    ? readCrew(resolveLinks(inCrew.root), collection).skills
    : [...uniqueIds(collection.skills).keys()];
  const skill = own.find((other) => other.name === name);
  const [extension] = inCrew?.collection ? extensionsOf(inCrew.collection) : [];
  if (extension?.baseSkills.includes(name)) {
    throw new CrewLoopError(
      `${code(name)} comes from the crew that this one extends.`,
      `Rename it there, or change only how menus show it, with \`roles.${name}.title\`.`,
    );
  }
  if (!skill) {
    const names = [...own, ...(found?.source?.skills ?? [])].map((other) => other.name);
    throw new CrewLoopError(
      `There is no skill ${code(name)} here.`,
      `${didYouMean(name, names)}Name its folder or crew with --dir.`,
    );
  }
  if (
    skill.file.fault ||
    skill.location?.isSymlink ||
    (skill.dir === skill.location?.root && !inCrew) ||
    resolveLinks(skill.dir) !== skill.dir
  ) {
    throw new CrewLoopError(
      `${skill.file.path} cannot be renamed from here.`,
      "Run this in a folder above the skill's real one, once `crewloop validate` can read the file.",
    );
  }
  return skill;
}

function checkName(name: string, isRole: boolean, others: readonly Skill[]): void {
  if (name === "" || name !== toSkillName(name) || name.length > 64) {
    throw new CrewLoopError(
      `"${name}" is not a valid skill name.`,
      `Use up to 64 lowercase letters, digits and single hyphens, as in "${toSkillName(name).slice(0, 64) || "my-skill"}".`,
    );
  }
  if (isRole && (name === DONE || name === INVOKER))
    throw new CrewLoopError(
      `No role can be named ${name}, because outcomes reserve that word.`,
      "Choose another name.",
    );
  if (others.some((other) => other.name === name))
    throw new CrewLoopError(`A skill named ${name} already exists.`, "Choose another name.");
}

function nameEdit(span: Span, name: string): Edit {
  return { ...span, text: stringify(name).trimEnd() };
}

/** The role's name in contracts and the crew file: the names that would be unknown without it. */
function roleNameEdits(
  { crew, source, collection }: FoundCrew,
  from: string,
  to: string,
): Map<string, Edit[]> {
  const { [from]: role, ...rest } = (crew as Crew).roles;
  const edits = new Map<string, Edit[]>();
  for (const { name, owner, path } of brokenRoleNames({
    ...(crew as Crew),
    roles: { ...rest, [to]: { ...(role as Role), name: to } },
  })) {
    const data =
      owner === undefined ? source?.crewFile : source?.roles.get(owner === to ? from : owner)?.contract;
    if (name !== from || !data || !collection) continue;
    const origin = originOf(collection, data.file.path);
    const key = origin && keyOrigin(origin, path);
    const [file, span] = key
      ? [origin.extension.crewFile.file.path, origin.extension.crewFile.locate(key.path).value]
      : [origin?.entry?.source ?? data.file.path, data.locate(path).value];
    const real = resolveLinks(file);
    edits.set(real, [...(edits.get(real) ?? []), nameEdit(span, to)]);
  }
  return edits;
}
