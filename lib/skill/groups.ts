import { basename, dirname } from "node:path";
import { groupBy } from "../base/group-by.ts";
import { ancestors, isInside } from "../base/paths.ts";
import type { Skill } from "./skill.ts";

const LANGUAGE =
  /^(?:[a-z]{2}[-_](?:[A-Z]{2}|Han[st])|ar|cs|de|en|es|fa|fr|he|hi|ja|ko|nl|pl|pt(?:-br)?|ru|sv|th|tr|uk|vi|zh(?:-cn|-tw)?)$/;

/**
 * The folder whose skills are installed together with this one: the nearest `skills` folder,
 * translation or hidden folder. Mirrors and translations are thus skill sets of their own.
 */
export function skillSetFolder(skill: Skill): string {
  const parent = dirname(skill.dir);
  const root = skill.location?.root ?? skill.dir;
  if (!isInside(root, parent)) return parent;
  for (const folder of ancestors(parent)) {
    const name = basename(folder);
    if (folder === root || name === "skills" || name.startsWith(".") || LANGUAGE.test(name)) return folder;
  }
  return root;
}

export function groupBySkillSet(skills: readonly Skill[]): Map<string, Skill[]> {
  let previous: { parent: string; root: string | undefined; folder: string } | undefined;
  return groupBy(skills, (skill) => {
    const [parent, root] = [dirname(skill.dir), skill.location?.root];
    // Siblings usually come in a row, and are in the same set.
    if (previous?.parent !== parent || previous.root !== root)
      previous = { parent, root, folder: skillSetFolder(skill) };
    return previous.folder;
  });
}
