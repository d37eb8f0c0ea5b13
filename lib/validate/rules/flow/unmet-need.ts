import { code, list } from "../../../base/words.ts";
import { type Crew, giversOf } from "../../../crew/crew.ts";
import { unmetNeeds } from "../../../crew/needs.ts";
import { describeRun } from "../../../crew/trace.ts";
import { KITCHEN, kitchen, supporting } from "../../crew-example.ts";
import { provableFlows, statesOf } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

function helpFor(crew: Crew, fact: string, isAtStart: boolean): string {
  if (isAtStart)
    return `To start from work that exists, give \`${fact}\` \`evidence\` in the crew file. Otherwise take this role out of \`entry\`.`;
  const givers = giversOf(crew, fact);
  if (givers.length === 0)
    return `No outcome gives \`${fact}\`. Add it to the \`gives\` of the one that establishes it.`;
  return `Route this run through ${list(
    givers.slice(0, 5).map(({ name }) => code(name)),
    "or",
  )}, after anything that voids \`${fact}\`.`;
}

export const rule = defineRule({
  id: "flow/unmet-need",
  severity: "error",
  summary: "Some run enters a role without a fact that it needs.",
  reason:
    "This is how a step gets skipped: a shortcut bypasses it, or a later role undoes what it established. The finding shows the shortest such run.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const { role, fact, run } of unmetNeeds(crew, statesOf(crew))) {
        yield {
          ...at(role, ["needs", crew.roles[role]?.needs.indexOf(fact) ?? 0]),
          ...describeRun(crew, run),
          message: `A run can enter \`${role}\` without \`${fact}\`.`,
          help: helpFor(crew, fact, run.length === 1),
        };
      }
    }
  },
  examples: () => [
    {
      title: "A shortcut round the taster",
      files: kitchen({ cook: `${KITCHEN.cook}  rushed: { to: waiter, when: The guest is waiting }\n` }),
      findings: ["skills/waiter/contract.yaml:2"],
    },
    {
      title: "A helper that changes the dish after it was tasted",
      files: kitchen({ baker: supporting("waiter", "stove") }),
      findings: ["skills/waiter/contract.yaml:2"],
    },
    {
      title: "The same helper, called earlier",
      files: kitchen({ baker: supporting("cook", "stove") }),
      findings: [],
    },
  ],
});
