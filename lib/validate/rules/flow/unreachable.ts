import { kitchen, supporting } from "../../crew-example.ts";
import { provableFlows, statesOf } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/unreachable",
  severity: "error",
  summary: "No run enters a role.",
  reason:
    "The role looks like part of the process, but is never used. If it is a check, that check never happens.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      const reached = new Set(statesOf(crew).map(({ role }) => role));
      for (const { name, kind } of Object.values(crew.roles)) {
        if (reached.has(name) || kind === "always") continue;
        yield {
          ...at(name, ["kind"], "key"),
          message: `No run enters \`${name}\`.`,
          help:
            kind === "core"
              ? "Hand off to it from a reachable role, or list it under `entry`."
              : "List a reachable role in its `invokedBy`, or list it under `entry`.",
        };
      }
    }
  },
  examples: () => [
    {
      title: "A supporting role that nobody calls",
      files: kitchen({ baker: supporting("") }),
      findings: ["skills/baker/contract.yaml:1"],
    },
    { title: "With a caller", files: kitchen({ baker: supporting("cook") }), findings: [] },
  ],
});
