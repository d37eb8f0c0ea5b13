import { kitchen, supporting } from "../../crew-example.ts";
import { provableFlows } from "../../flow.ts";
import { manualReaders } from "../../readers.ts";
import { defineRule } from "../../rule.ts";

function hiding(role: string, files: Record<string, string>): Record<string, string> {
  const path = `skills/${role}/SKILL.md`;
  return {
    ...files,
    [path]: (files[path] as string).replace("\n---", "\ndisable-model-invocation: true\n---"),
  };
}

export const rule = defineRule({
  id: "flow/manual-role",
  severity: "warning",
  summary: "A contract hands work to a role that the model may not start.",
  reason:
    "The role's SKILL.md has `disable-model-invocation: true`, so the run stops at this hand-off. An outcome with `manual: true` is chosen by a person, and is not reported.",
  *collection(context) {
    const agents = manualReaders(context.agents);
    for (const { crew, source, at } of agents ? provableFlows(context) : []) {
      const isManual = (role: string): boolean =>
        source.roles.get(role)?.skill.fields["disable-model-invocation"] === true;
      const message = (role: string): string =>
        `\`${role}\` has \`disable-model-invocation: true\`, so the model cannot hand off to it in ${agents}.`;
      for (const { name, outcomes, invokedBy } of Object.values(crew.roles)) {
        for (const outcome of outcomes.filter(({ to, manual }) => !manual && isManual(to))) {
          const help = "Remove that key from its SKILL.md, or add `manual: true` to this outcome.";
          yield { ...at(name, ["outcomes", outcome.name, "to"]), message: message(outcome.to), help };
        }
        if (invokedBy.length > 0 && isManual(name))
          yield {
            ...at(name, ["invokedBy"]),
            message: message(name),
            help: "Remove that key from its SKILL.md.",
          };
      }
    }
  },
  examples: () => [
    {
      title: "The next role",
      files: hiding("waiter", kitchen()),
      findings: ["skills/taster/contract.yaml:3"],
    },
    {
      title: "A supporting role",
      files: hiding("baker", kitchen({ baker: supporting("cook") })),
      findings: ["skills/baker/contract.yaml:2"],
    },
    { title: "Roles that the model may start", files: kitchen(), findings: [] },
  ],
});
