import { withKeys } from "../../example.ts";
import { isFor } from "../../readers.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "frontmatter/not-invocable",
  severity: "error",
  summary: "Neither the model nor the user may start a skill.",
  reason:
    "`disable-model-invocation: true` leaves a skill to the user, and `user-invocable: false` leaves it to the model. With both, it never runs.",
  *skill({ fields, frontmatter }, context) {
    if (!fields["disable-model-invocation"] || fields["user-invocable"] !== false) return;
    if (!isFor("claude", context)) return;
    yield {
      span: frontmatter.locate(["user-invocable"]).key,
      message:
        "Nobody can start this skill: Claude Code tells the model to ask the user, and the user to ask the model.",
      help: "Remove `user-invocable: false` or `disable-model-invocation: true`.",
    };
  },
  examples: () => [
    {
      title: "Both switches",
      files: withKeys("disable-model-invocation: true", "user-invocable: false"),
      findings: ["sort/SKILL.md:5"],
    },
    { title: "Only for the user", files: withKeys("disable-model-invocation: true"), findings: [] },
  ],
});
