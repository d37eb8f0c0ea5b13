import { code, list, truncate } from "../../../base/words.ts";
import { deadEnds } from "../../../crew/dead-ends.ts";
import { describeRun } from "../../../crew/trace.ts";
import { kitchen, supporting } from "../../crew-example.ts";
import { provableFlows, statesOf } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/dead-end",
  severity: "error",
  summary: "Some run reaches a point from which `done` cannot be reached.",
  reason:
    "An agent that gets there can only stop or loop forever. It is reported at the first role from which there is no way out.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const { role, run, trapped } of deadEnds(statesOf(crew))) {
        yield {
          ...at(role, ["outcomes"], "key"),
          ...describeRun(crew, run),
          message: `A run that enters \`${role}\` can never reach \`done\`.`,
          help: `Add an outcome that leads to \`done\` to ${truncate(list(trapped.map(code), "or"), 400)}.`,
        };
      }
    }
  },
  examples: () => [
    {
      title: "A role with no way out",
      files: kitchen({ baker: "kind: supporting\ninvokedBy: [cook]\noutcomes: {}\n" }),
      findings: ["skills/baker/contract.yaml:3"],
    },
    { title: "With a return", files: kitchen({ baker: supporting("cook") }), findings: [] },
  ],
});
