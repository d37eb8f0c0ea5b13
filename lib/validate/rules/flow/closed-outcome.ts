import { code, list } from "../../../base/words.ts";
import { calleesGiving } from "../../../crew/calls.ts";
import { type Crew, powersOf, type Role } from "../../../crew/crew.ts";
import { callPlans } from "../../../crew/required-calls.ts";
import { KITCHEN, kitchen, supporting } from "../../crew-example.ts";
import { provableFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

function helpFor(crew: Crew, role: Role, fact: string): string {
  const power = powersOf(crew, role).find(({ voids }) => voids.includes(fact));
  if (power)
    return `Its power \`${power.name}\` voids \`${fact}\` as soon as a call returns. Hand off to a core role that gives it instead.`;
  if (calleesGiving(crew, role, fact).length > 0)
    return "In every order, a later call voids what an earlier one gave. Remove one of those `voids`, or one need.";
  return `Give \`${fact}\` on an outcome with \`to: invoker\`, in a supporting role that lists \`${role.name}\` in \`invokedBy\`. If a core role gives it, put it in the \`needs\` of the next role instead.`;
}

export const rule = defineRule({
  id: "flow/closed-outcome",
  severity: "error",
  summary: "The calls that a role can make do not give exactly what one of its outcomes needs.",
  reason:
    "An outcome is closed until its `needs` are true, so a run that cannot meet them by calling supporting roles is stuck. If those calls also give a fact that some role needs, the outcome must list it too. That is what keeps the other proofs exact and quick.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const [{ name, needs = [] }, { role, missing, unlisted }] of callPlans(crew)) {
        const path = ["outcomes", name, "needs"];
        for (const fact of missing) {
          yield {
            ...at(role.name, [...path, needs.indexOf(fact)]),
            message: `The outcome \`${name}\` needs \`${fact}\`, but \`${role.name}\` cannot get it by making calls.`,
            help: helpFor(crew, role, fact),
          };
        }
        if (missing.length > 0 || unlisted.length === 0) continue;
        yield {
          ...at(role.name, path),
          message: `The calls that \`${name}\` requires also give ${list(unlisted.map(code))}, which a role needs.`,
          help: `Add ${list(unlisted.map(code))} to the \`needs\` of this outcome.`,
        };
      }
    }
  },
  examples: () => {
    const taster = KITCHEN.taster.replace("gives", "needs");
    return [
      {
        title: "Nobody to call",
        files: kitchen({ taster }),
        findings: ["skills/taster/contract.yaml:3"],
      },
      {
        title: "A required call",
        files: kitchen({ taster, critic: supporting("taster").replace(" }", ", gives: [tasted] }") }),
        findings: [],
      },
    ];
  },
});
