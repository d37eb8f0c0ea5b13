import { extensionsOf } from "../../../crew/extend/collection.ts";
import { kitchen } from "../../crew-example.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/invalid-extension",
  severity: "error",
  summary: "A crew cannot be combined with the base that it `extends`.",
  reason:
    "The base cannot be read, or it lacks a role, outcome or power that the crew changes, as may happen after an upgrade. A change that no longer applied would silently drop the team's step.",
  *collection({ collection }) {
    for (const { crewFile, faults } of extensionsOf(collection)) {
      for (const { file = crewFile.file, ...fault } of faults) yield { file, ...fault };
    }
  },
  examples: (): Example[] => {
    const FILE = "team/references/crew.yaml";
    const team = (rest: string): Record<string, string> => ({
      ...kitchen(),
      [FILE]: `version: 1\nname: team\nextends: ..\n${rest}`,
    });
    return [
      {
        title: "A change to a role that the base does not have",
        files: team("roles:\n  tester: { phase: Check }\n"),
        findings: [`${FILE}:5`],
      },
      { title: "A valid change", files: team("roles:\n  taster: { phase: Check }\n"), findings: [] },
    ];
  },
});
