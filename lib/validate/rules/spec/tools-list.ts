import { withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "spec/tools-list",
  severity: "info",
  strictSeverity: "warning",
  summary: "`allowed-tools` is a YAML list.",
  reason:
    "The specification defines it as text, with spaces between the tools. Every tested agent accepts a list, but a validator or registry that follows the specification may not.",
  *skill({ fields, frontmatter }) {
    if (!Array.isArray(fields["allowed-tools"])) return;
    yield {
      span: frontmatter.locate(["allowed-tools"]).key,
      message: "`allowed-tools` is a list, but the specification expects text.",
      help: "Write the tools on one line with spaces between them, as in `allowed-tools: Read Grep`.",
    };
  },
  examples: () => [
    { title: "A list", files: withKeys("allowed-tools: [Read, Grep]"), findings: ["sort/SKILL.md:4"] },
    { title: "Text", files: withKeys("allowed-tools: Read Grep"), findings: [] },
  ],
});
