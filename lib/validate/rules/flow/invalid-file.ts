import { join } from "node:path";
import { SourceFile } from "../../../base/source-file.ts";
import { CONTRACT_FILE, crewsOf } from "../../../crew/load.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { skillText } from "../../example.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/invalid-file",
  severity: "error",
  summary:
    "A `contract.yaml` or `references/crew.yaml` is not valid YAML, breaks its schema, or is misnamed.",
  reason:
    "A misspelled key would silently drop a need or a limit. Nothing about the crew can be proved until all its files can be read.",
  *collection({ collection }) {
    for (const { crewFile, roles, skills } of crewsOf(collection)) {
      for (const { file, faults } of [crewFile, ...[...roles.values()].map(({ contract }) => contract)]) {
        for (const fault of faults) yield { file, ...fault };
      }
      for (const { dir } of skills.filter(({ name }) => !roles.has(name))) {
        const name = [...collection.disk.list(dir).keys()].find((entry) => /^contract\.ya?ml$/i.test(entry));
        if (!name) continue;
        const message = `\`${name}\` is not read, so this skill is not a role.`;
        yield {
          file: new SourceFile(join(dir, name), ""),
          message,
          help: `Rename it to \`${CONTRACT_FILE}\`.`,
        };
      }
    }
  },
  examples: (): Example[] => [
    {
      title: "A misspelled key",
      files: kitchen({ waiter: KITCHEN.waiter.replace("needs", "need") }),
      findings: ["skills/waiter/contract.yaml:2"],
    },
    {
      title: "The wrong extension",
      files: {
        ...kitchen(),
        "skills/baker/SKILL.md": skillText("baker"),
        "skills/baker/contract.yml": KITCHEN.cook,
      },
      findings: ["skills/baker/contract.yml:1"],
    },
    { title: "A valid crew", files: kitchen(), findings: [] },
  ],
});
