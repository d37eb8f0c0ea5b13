import { REMOVED_TOOLS } from "../../../agents/claude-plugins.ts";
import { withSubagent } from "../../plugin/example.ts";
import { namesIn, subagentFields } from "../../plugin/prompts.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "subagent/removed-tool",
  severity: "warning",
  summary: "A subagent relies on a tool that Claude Code no longer has.",
  reason:
    "The tool is left out without a message, so a subagent with `MultiEdit` alone cannot edit. An old name does no harm beside the tool that replaced it, and is not reported there.",
  *prompt(prompt, context) {
    const names = namesIn(subagentFields(prompt, context).tools);
    for (const [old, current] of Object.entries(REMOVED_TOOLS)) {
      if (!names.includes(old) || names.includes(current)) continue;
      yield {
        span: prompt.frontmatter.locate(["tools"]).key,
        message: `Claude Code no longer has the tool \`${old}\`, and leaves it out of \`tools\`.`,
        help: `Write \`${current}\`.`,
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "Only the old tool",
      files: withSubagent("tools: Read, MultiEdit"),
      findings: ["agents/checker.md:3"],
    },
    { title: "Both tools", files: withSubagent("tools: Edit, MultiEdit"), findings: [] },
  ],
});
