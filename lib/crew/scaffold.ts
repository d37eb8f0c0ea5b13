import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { CrewLoopError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { packageRoot } from "../base/package.ts";
import { ancestors } from "../base/paths.ts";
import { applyEdits, readSource, repairedTexts, SourceFile } from "../base/source-file.ts";
import { code, list } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { loadCollection } from "../skill/collection.ts";
import { CREW_FILE, SKILL_FILE } from "../skill/discover.ts";
import { toSkillName } from "../skill/name.ts";
import { createSkill } from "../skill/skill.ts";
import { type Crew, DONE, INVOKER, type Outcome, routerOf, titleOf } from "./crew.ts";
import { staleBlocks } from "./generated-text.ts";
import { CONTRACT_FILE, type CrewSource, crewsOf, requireCrew } from "./load.ts";
import { inFlowOrder } from "./wording.ts";

const TEMPLATE = "references/skill-template.md";

export interface NewSkill {
  name: string;
  description?: string;
  kind?: "plain" | "core" | "supporting";
  /** For a supporting role. Defaults to the crew's router. */
  invokedBy?: string[];
  /** For a core role: the `role` or `role:outcome` whose hand-off it takes over and then passes on. */
  after?: string;
}

/** File contents by absolute path. */
type Files = Map<string, string>;

export function impliedKind({ kind, invokedBy, after }: Omit<NewSkill, "name">): NewSkill["kind"] {
  return kind ?? (invokedBy ? "supporting" : after ? "core" : undefined);
}

/** The crew that a folder belongs to, or else the folder in which one would start. */
export function findCrew(dir: string): { root: string; source?: CrewSource; crew?: Crew } {
  const start = resolve(dir);
  const root = [...ancestors(start)].find((folder) => existsSync(join(folder, CREW_FILE)));
  if (!root) return { root: basename(start) === "skills" ? dirname(start) : start };
  const [source] = crewsOf(loadCollection(join(root, "skills")));
  return { root, source, crew: source && requireCrew(source) };
}

/** The hand-offs into which a new core role can be put. */
export function splicePoints(crew: Crew): { id: string; role: string; outcome: Outcome }[] {
  return inFlowOrder(crew).flatMap(({ name: role, outcomes }) =>
    outcomes
      .filter(({ to }) => to !== INVOKER)
      .map((outcome) => ({ id: `${role}:${outcome.name}`, role, outcome })),
  );
}

/** Writes a new skill or role and brings the crew's generated text up to date. Checks everything before it writes anything. */
export function scaffold(dir: string, skill: NewSkill): { created: string[]; updated: string[] } {
  const { root, source, crew } = findCrew(dir);
  const folder = join(root, "skills", skill.name);
  const files: Files = new Map([[join(folder, SKILL_FILE), fillTemplate(root, skill)]]);
  if (existsSync(folder) || source?.roles.has(skill.name)) {
    throw new CrewLoopError(
      `A skill named ${skill.name} already exists in ${dirname(folder)}.`,
      "Choose another name.",
    );
  }

  const kind = impliedKind(skill) ?? "plain";
  if ((skill.invokedBy && kind !== "supporting") || (skill.after && kind !== "core")) {
    throw new CrewLoopError(
      "These flags conflict: they are for different kinds of skill.",
      "--invoked-by is for a supporting role, and --after for a core role.",
    );
  }
  if (kind !== "plain") {
    if (skill.name === DONE || skill.name === INVOKER) {
      throw new CrewLoopError(
        `No role can be named ${skill.name}, because outcomes reserve that word.`,
        "Choose another name.",
      );
    }
    const contract =
      !source || !crew
        ? startCrew(root, skill, files)
        : kind === "core"
          ? spliceIn(source, crew, skill, files)
          : supportingContract(crew, skill);
    files.set(join(folder, CONTRACT_FILE), contract);
  }

  const created = [...files.keys()].filter((path) => !existsSync(path));
  for (const [path, text] of files) writeFileAtomic(path, text);
  const touched = new Set([...files.keys(), ...(kind === "plain" ? [] : regenerate(root))]);
  return { created, updated: [...touched].filter((path) => !created.includes(path)) };
}

const scalar = (text: string): string => stringify(text, { lineWidth: 0 }).trimEnd();

function fillTemplate(root: string, { name, description }: NewSkill): string {
  const template = readSource(
    [root, packageRoot].map((folder) => join(folder, TEMPLATE)).find((path) => existsSync(path)) ?? TEMPLATE,
  );
  const about =
    description?.trim().replace(/\s+/g, " ") || `Use when the user asks for ${name.replaceAll("-", " ")}.`;
  const values: Record<string, string> = {
    name: scalar(name),
    description: scalar(about),
    title: titleOf(name),
  };
  const text = template.text
    .slice(template.start)
    .replace(/\{\{(name|description|title)\}\}/g, (_, key: string) => values[key] ?? "");

  const { fields, frontmatter } = createSkill(new SourceFile(SKILL_FILE, text));
  const [violation] = frontmatter.violations;
  if (template.fault || frontmatter.errors.length + frontmatter.repairs.length > 0 || fields.name !== name) {
    throw new CrewLoopError(
      `${template.path} does not produce a valid skill.`,
      "Save it as UTF-8, with `name: {{name}}` and `description: {{description}}` in its frontmatter, without quotes.",
    );
  }
  if (violation?.path[0] === "name") {
    throw new CrewLoopError(
      `"${name}" is not a valid skill name.`,
      `Use up to 64 lowercase letters, digits and single hyphens, as in "${toSkillName(name).slice(0, 64) || "my-skill"}".`,
    );
  }
  if (violation) throw new CrewLoopError(violation.message, violation.help);
  return text;
}

function startCrew(root: string, skill: NewSkill, files: Files): string {
  if (impliedKind(skill) === "supporting" || skill.after) {
    throw new CrewLoopError(
      `There is no crew in ${root} yet.`,
      "Start one with its first role: `crewloop new <name> --kind core`.",
    );
  }
  const name = scalar(toSkillName(basename(root)) || "crew");
  files.set(
    join(root, CREW_FILE),
    `version: 1\nname: ${name}\nentry: [${scalar(skill.name)}]\nfacts: {}\npowers: {}\n`,
  );
  return coreContract(DONE);
}

function coreContract(to: string): string {
  return `kind: core\nneeds: []\nmay: []\noutcomes:\n  finished: { to: ${scalar(to)}, when: The work of this role is finished }\n`;
}

function spliceIn(source: CrewSource, crew: Crew, { name, after }: NewSkill, files: Files): string {
  const points = splicePoints(crew);
  const ofRole = points.filter(({ id, role }) => after === undefined || after === id || after === role);
  // A role's one unbounded outcome is its way forward.
  const [point, rival] =
    ofRole.length > 1 ? ofRole.filter(({ outcome }) => !outcome.limit && !outcome.manual) : ofRole;
  const contract = point && source.roles.get(point.role)?.contract;
  if (!contract || rival) {
    const ids = (ofRole.length > 0 ? ofRole : points).map(({ id }) => id);
    throw new CrewLoopError(
      "A new core role needs one hand-off to take over.",
      `Give --after ${list(ids.map(code), "or")}.`,
    );
  }
  const edit = { ...contract.locate(["outcomes", point.outcome.name, "to"]).value, text: scalar(name) };
  files.set(contract.file.path, applyEdits(contract.file.text, [edit]));
  return coreContract(point.outcome.to);
}

function supportingContract(crew: Crew, { invokedBy = [routerOf(crew)] }: NewSkill): string {
  const core = Object.values(crew.roles).flatMap(({ name, kind }) => (kind === "core" ? name : []));
  const wrong = invokedBy.find((name) => !core.includes(name));
  if (wrong !== undefined) {
    throw new CrewLoopError(
      `There is no core role "${wrong}".`,
      `${didYouMean(wrong, core)}The core roles are ${list(core)}.`,
    );
  }
  return `kind: supporting\ninteractive: false\ninvokedBy: [${invokedBy.map(scalar).join(", ")}]\nmay: []\noutcomes:\n  reported: { to: invoker, when: The work of this role is finished }\n`;
}

function regenerate(root: string): string[] {
  const collection = loadCollection(join(root, "skills"));
  const blocks = crewsOf(collection).flatMap((source) =>
    source.crew ? staleBlocks(source, source.crew, collection.disk) : [],
  );
  const texts = repairedTexts(blocks.map(({ file, edit }) => ({ file, fix: edit })));
  for (const [file, text] of texts) writeFileAtomic(file.path, text);
  return [...texts.keys()].map(({ path }) => path);
}
