import { diskKey, relativePosix } from "../base/paths.ts";
import type { Collection } from "../skill/collection.ts";
import type { Disk } from "../skill/disk.ts";
import { uniqueIds } from "../skill/ids.ts";
import { isPackOutput } from "../skill/pack-output.ts";
import type { Skill } from "../skill/skill.ts";
import { folderName } from "./names.ts";

export interface ChosenSkills {
  /** One skill for each folder name, in the collection's order. */
  skills: Skill[];
  /** The mirrors, translations and other namesakes, each with the skill that stands in for it. */
  copies: { skill: Skill; main: Skill }[];
}

/** The skills to install or pack. What an earlier pack wrote counts only when there is nothing else. */
export function chooseSkills({ skills: all, disk }: Collection): ChosenSkills {
  const sources = all.filter((skill) => !wasPacked(skill, disk));
  const candidates = sources.length > 0 ? sources : all;
  const mains = new Map<string, Skill>();
  const keyOf = ({ name }: Skill): string => diskKey(folderName(name));
  // Ids are handed out to main copies first.
  for (const skill of uniqueIds(candidates).keys())
    if (!mains.has(keyOf(skill))) mains.set(keyOf(skill), skill);

  const choice: ChosenSkills = { skills: [], copies: [] };
  for (const skill of candidates) {
    const main = mains.get(keyOf(skill)) as Skill;
    if (main === skill) choice.skills.push(skill);
    else choice.copies.push({ skill, main });
  }
  return choice;
}

/** Discovery passes over packed copies, unless they were written straight into the given folder. */
function wasPacked({ dir, location }: Skill, disk: Disk): boolean {
  if (!location) return false;
  const [top = ""] = relativePosix(location.root, dir).split("/");
  return isPackOutput(top, disk.list(location.root));
}
