import { code, list } from "../../../base/words.ts";
import { powersOf } from "../../../crew/crew.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { provableFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/exclusive",
  severity: "error",
  summary: "A role has a power that is `only` for others.",
  reason:
    "`only` lets the crew's owner say once who may commit or deploy, so that a new role cannot quietly grant itself the same.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const role of Object.values(crew.roles)) {
        for (const { name, only } of powersOf(crew, role)) {
          if (!only || only.includes(role.name)) continue;
          yield {
            ...at(role.name, ["may", role.may.indexOf(name)]),
            message: `\`${role.name}\` has the power \`${name}\`, which is only for ${list(only.map(code)) || "no role"}.`,
            help: "Remove it from `may`, or add the role to the power's `only` in references/crew.yaml.",
          };
        }
      }
    }
  },
  examples: () => [
    {
      title: "The cook takes the waiter's bell",
      files: kitchen({ cook: KITCHEN.cook.replace("stove", "stove, bell") }),
      findings: ["skills/cook/contract.yaml:2"],
    },
    { title: "A valid crew", files: kitchen(), findings: [] },
  ],
});
