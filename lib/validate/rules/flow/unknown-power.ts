import { didYouMean } from "../../../base/nearest.ts";
import { undeclaredPowers } from "../../../crew/names.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { compiledFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/unknown-power",
  severity: "error",
  summary: "A power is used but not declared in the crew file.",
  reason:
    "The role would not get the power that its author meant, and the facts that this power voids would be left out of the proofs.",
  *collection(context) {
    for (const { crew, at } of compiledFlows(context)) {
      for (const { name, owner, path } of undeclaredPowers(crew)) {
        yield {
          ...at(owner, path),
          message: `The power \`${name}\` is not declared.`,
          help: `${didYouMean(
            name,
            crew.powers.map((power) => power.name),
          )}Powers are declared under \`powers\` in references/crew.yaml.`,
        };
      }
    }
  },
  examples: () => [
    {
      title: "A misspelled power",
      files: kitchen({ waiter: KITCHEN.waiter.replace("bell", "bells") }),
      findings: ["skills/waiter/contract.yaml:3"],
    },
    { title: "A valid crew", files: kitchen(), findings: [] },
  ],
});
