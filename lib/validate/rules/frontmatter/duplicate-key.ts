import { withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "frontmatter/duplicate-key",
  severity: "error",
  summary: "A key is set twice.",
  reason: "YAML forbids it. Some agents take the last value and the others drop the skill.",
  includesPrompts: true,
  *skill({ frontmatter, file }) {
    for (const error of frontmatter.errors) {
      if (error.kind !== "duplicate") continue;
      yield {
        span: error.span,
        message: `\`${error.key}\` is already set on line ${file.position(error.first.start).line}.`,
        help: "Keep one of the two.",
        quirks: ["duplicate-key"],
      };
    }
  },
  examples: () => [
    {
      title: "Two licences",
      files: withKeys("license: MIT", "license: Apache-2.0"),
      findings: ["sort/SKILL.md:5"],
    },
    { title: "The same key at two levels", files: withKeys("metadata:", "  name: Sorter"), findings: [] },
  ],
});
