import { unboundedLoops } from "../../../crew/loops.ts";
import type { Edge } from "../../../crew/states.ts";
import { describeRun } from "../../../crew/trace.ts";
import { KITCHEN, kitchen, supporting } from "../../crew-example.ts";
import { provableFlows, statesOf } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "flow/unbounded-loop",
  severity: "error",
  summary: "A run can repeat a cycle of calls and hand-offs that has no `limit` or `manual` on it.",
  reason:
    "Two roles that disagree would pass the work back and forth forever, unattended and at your cost. A return to an invoker is not a step of a cycle.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const { approach, cycle } of unboundedLoops(statesOf(crew))) {
        // Calls alone make no cycle, so every cycle has an outcome.
        const { from, move } = cycle.findLast(({ outcome }) => outcome) as Edge;
        const roles = [cycle[0]?.from.role, ...cycle.map(({ to }) => to.role)];
        yield {
          ...at(from.role, ["outcomes", move.name], "key"),
          ...describeRun(crew, [...approach, ...cycle]),
          message: `A run can repeat ${roles.join(" → ")} forever.`,
          help: `Put a \`limit\` or \`manual: true\` on \`${move.name}\`, or on another outcome of the cycle.`,
        };
      }
    }
  },
  examples: () => [
    {
      title: "Sent back without a limit",
      files: kitchen({ taster: KITCHEN.taster.replace(", limit: 2", "") }),
      findings: ["skills/taster/contract.yaml:4"],
    },
    { title: "A call and its return", files: kitchen({ baker: supporting("cook") }), findings: [] },
  ],
});
