import { readdirSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../base/package.ts";
import type { ListedSkill } from "./listing.ts";

/** The names of the skills that the package ships, sorted. */
export const CREW: readonly string[] = readdirSync(join(packageRoot, "skills")).sort();

/** Those of the listed skills that are the crew's, sorted, with repeats and without a plugin's prefix. */
export function crewAmong(listed: readonly ListedSkill[]): string[] {
  const names = listed.map(({ name }) => name.replace(/^.*:/, ""));
  return names.filter((name) => CREW.includes(name)).sort();
}
