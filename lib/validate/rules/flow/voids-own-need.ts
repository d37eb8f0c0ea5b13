import { powersOf } from "../../../crew/crew.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { provableFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/voids-own-need",
  severity: "error",
  summary: "A role has a power that voids a fact it needs.",
  reason:
    "The fact is true on entry and then cannot be relied on: a role that needs an approval and may also edit the code can ship what nobody approved.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const role of Object.values(crew.roles)) {
        for (const { name, voids } of powersOf(crew, role)) {
          for (const fact of voids.filter((voided) => role.needs.includes(voided))) {
            yield {
              ...at(role.name, ["may", role.may.indexOf(name)]),
              message: `\`${role.name}\` needs \`${fact}\`, but has the power \`${name}\`, which voids it.`,
              help: "Give the role a narrower power that voids nothing, or hand that work to another role.",
            };
          }
        }
      }
    }
  },
  examples: () => [
    {
      title: "The waiter may cook",
      files: kitchen({ waiter: KITCHEN.waiter.replace("bell", "bell, stove") }),
      findings: ["skills/waiter/contract.yaml:3"],
    },
    { title: "A valid crew", files: kitchen(), findings: [] },
  ],
});
