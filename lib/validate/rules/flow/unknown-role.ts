import { didYouMean } from "../../../base/nearest.ts";
import { DONE, INVOKER } from "../../../crew/crew.ts";
import { CONTRACT_FILE } from "../../../crew/load.ts";
import { brokenRoleNames } from "../../../crew/names.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { compiledFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/unknown-role",
  severity: "error",
  summary: "A name in a contract or the crew file refers to no role.",
  reason:
    "The agent would be told to load a skill that is not there. The other proofs wait until every name is right.",
  *collection(context) {
    for (const { crew, source, at } of compiledFlows(context)) {
      if (source.crew) continue;
      for (const { name, owner, path, fault } of brokenRoleNames(crew)) {
        if (fault !== "unknown") continue;
        const candidates = [...Object.keys(crew.roles), ...(path.at(-1) === "to" ? [DONE, INVOKER] : [])];
        const help = source.skills.some((skill) => skill.name === name)
          ? `That skill has no ${CONTRACT_FILE}. Add one to make it a role.`
          : `${didYouMean(name, candidates)}A role is a skill in the crew's \`skills/\` that has a ${CONTRACT_FILE}.`;
        yield { ...at(owner, path), message: `There is no role \`${name}\`.`, help };
      }
    }
  },
  examples: () => [
    {
      title: "A misspelled target",
      files: kitchen({ cook: KITCHEN.cook.replace("taster", "tastr") }),
      findings: ["skills/cook/contract.yaml:4"],
    },
    { title: "A valid crew", files: kitchen(), findings: [] },
  ],
});
