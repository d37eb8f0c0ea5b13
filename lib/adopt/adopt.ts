import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { ancestors } from "../base/paths.ts";
import { list, truncate } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { DONE, INVOKER } from "../crew/crew.ts";
import { CONTRACT_FILE } from "../crew/load.ts";
import { CREW_FILE } from "../skill/discover.ts";
import { toSkillName } from "../skill/name.ts";
import type { Skill } from "../skill/skill.ts";
import { loadProject } from "../validate/project.ts";
import { type Draft, draftCrew } from "./draft.ts";
import { contractText, crewFileText } from "./files.ts";
import { type Guess, guessesOf } from "./guesses.ts";

export interface Adoption extends Draft {
  root: string;
  created: string[];
  /** Contracts that were there already. */
  kept: string[];
  /** The skills that got no contract. */
  plain: string[];
}

/** Drafts a crew file and contracts for the skills in a folder. It changes no file that exists. */
export function adopt(dir: string): Adoption {
  const { skills: found, disk } = loadProject(dir);
  const { root, skills } = skillsToAdopt(dir, found);
  const names = new Set(skills.keys());
  const guesses = [...skills.values()].flatMap((skill) => guessesOf(skill, names, disk));
  if (guesses.length === 0) {
    throw new CrewLoopError(
      `No skill in ${root} tells the model to use another, so there is nothing to draft.`,
      "Only English is read. To start a crew by hand, run `crewloop new <name> --kind core`.",
    );
  }
  const draft = draftCrew(guesses);
  const files = new Map(
    draft.roles.map((role) => [
      join((skills.get(role.name) as Skill).dir, CONTRACT_FILE),
      contractText(role, draft),
    ]),
  );
  // Last, so that an interrupted run can be repeated.
  files.set(join(root, CREW_FILE), crewFileText(crewName(root, guesses), draft));
  const kept = [...files.keys()].filter(isTaken);
  for (const path of kept) files.delete(path);
  for (const [path, text] of files) writeFileAtomic(path, text);
  for (const { name } of draft.roles) names.delete(name);
  return { ...draft, root, created: [...files.keys()], kept, plain: [...names] };
}

function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function skillsToAdopt(dir: string, found: readonly Skill[]): { root: string; skills: Map<string, Skill> } {
  const given = realpathSync.native(dir);
  const roots = [...new Set(found.map(rootOf))];
  const root = roots.length === 1 ? (roots[0] as string) : given;
  if (!roots.includes(root)) {
    throw new CrewLoopError(
      `There are ${roots.length} sets of skills in ${given}.`,
      `Name one of them: ${truncate(list(roots, "or"), 600)}.`,
    );
  }
  if (isTaken(join(root, CREW_FILE))) {
    throw new CrewLoopError(
      `${join(root, CREW_FILE)} exists, so these skills are a crew already.`,
      "Add a role with `crewloop new`, or delete that file and the contracts to draft them again.",
    );
  }
  const skills = new Map<string, Skill>();
  for (const skill of found) {
    const { name, file } = skill;
    if (rootOf(skill) !== root || file.fault || name === DONE || name === INVOKER) continue;
    const namesake = skills.get(name);
    if (namesake) {
      throw new CrewLoopError(
        `${namesake.dir} and ${skill.dir} are both named ${name}.`,
        "Rename one, or list it under `ignore` in the config file.",
      );
    }
    skills.set(name, skill);
  }
  return { root, skills };
}

/** The folder that contains a skill's `skills/`, or else the skill itself. It is never above the repository. */
function rootOf({ location, dir }: Skill): string {
  const real = location?.realDir ?? dir;
  for (const folder of ancestors(dirname(real))) {
    if (existsSync(join(folder, ".git"))) break;
    if (basename(folder) === "skills") return dirname(folder);
  }
  return dirname(real);
}

/** The guard knows `plugin:name` as a role only if the crew has the plugin's name. */
function crewName(root: string, guesses: readonly Guess[]): string {
  return guesses.find(({ namespace }) => namespace)?.namespace ?? (toSkillName(basename(root)) || "crew");
}
