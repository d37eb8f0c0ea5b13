import { parseYaml } from "../base/yaml.ts";
import type { Contract } from "../crew/contract.generated.ts";
import type { CrewFile } from "../crew/crew.generated.ts";
import { compileCrew, type Role } from "../crew/crew.ts";
import { contractBlock } from "../crew/generated-text.ts";
import { brokenRoleNames } from "../crew/names.ts";
import { skillText } from "./example.ts";

const CREW = `version: 1
name: kitchen
entry: [cook]
facts:
  tasted: The dish was tasted as it is now.
powers:
  stove: { write: ["**"], voids: [tasted] }
  bell: { run: [ring], only: [waiter] }
`;

export const KITCHEN = {
  cook: "kind: core\nmay: [stove]\noutcomes:\n  cooked: { to: taster, when: The dish is ready }\n",
  taster:
    "kind: core\noutcomes:\n  good: { to: waiter, when: It tastes right, gives: [tasted] }\n  bad: { to: cook, when: It does not, limit: 2 }\n",
  waiter:
    "kind: core\nneeds: [tasted]\nmay: [bell]\noutcomes:\n  served: { to: done, when: The guest has it }\n",
} as const;

/** A small valid crew, with some contracts replaced or added. Its SKILL.md files have up-to-date blocks. */
export function kitchen(
  changes: Record<string, string> = {},
  editCrewFile: (text: string) => string = String,
): Record<string, string> {
  const texts = Object.entries({ ...KITCHEN, ...changes }).sort();
  const contracts = new Map(texts.map(([name, text]) => [name, parseYaml(text).data as Contract]));
  const crewFile = editCrewFile(CREW);
  const crew = compileCrew(parseYaml(crewFile).data as CrewFile, contracts);
  const isSound = brokenRoleNames(crew).length === 0;
  const files = texts.flatMap(([name, text]) => [
    [`skills/${name}/contract.yaml`, text],
    [
      `skills/${name}/SKILL.md`,
      skillText(name, isSound ? contractBlock(crew, crew.roles[name] as Role) : undefined),
    ],
  ]);
  return Object.fromEntries([["references/crew.yaml", crewFile], ...files]);
}

/** The contract of a supporting role that returns to its caller. */
export function supporting(caller: string, may: string = ""): string {
  return `kind: supporting\ninvokedBy: [${caller}]\nmay: [${may}]\noutcomes:\n  helped: { to: invoker, when: The job is done }\n`;
}
