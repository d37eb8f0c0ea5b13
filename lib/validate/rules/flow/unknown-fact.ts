import { didYouMean } from "../../../base/nearest.ts";
import { undeclaredFacts } from "../../../crew/names.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { compiledFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/unknown-fact",
  severity: "error",
  summary: "A fact is used but not declared in the crew file.",
  reason:
    "A misspelled fact would be needed but never given, or given but never needed. Declaring each one also supplies the sentence that agents read.",
  *collection(context) {
    for (const { crew, at } of compiledFlows(context)) {
      for (const { name, owner, path } of undeclaredFacts(crew)) {
        yield {
          ...at(owner, path),
          message: `The fact \`${name}\` is not declared.`,
          help: `${didYouMean(name, Object.keys(crew.facts))}Facts are declared under \`facts\` in references/crew.yaml.`,
        };
      }
    }
  },
  examples: () => [
    {
      title: "A misspelled fact",
      files: kitchen({ waiter: KITCHEN.waiter.replace("tasted", "tested") }),
      findings: ["skills/waiter/contract.yaml:2"],
    },
    { title: "A valid crew", files: kitchen(), findings: [] },
  ],
});
