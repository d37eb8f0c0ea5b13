import { code, list } from "../../../base/words.ts";
import { promptText } from "../../plugin/example.ts";
import { subagentFields } from "../../plugin/prompts.ts";
import { defineRule, type Example } from "../../rule.ts";

const REQUIRED = ["name", "description"];
const FILE = ".claude/agents/checker.md";

export const rule = defineRule({
  id: "subagent/required-key",
  severity: "error",
  summary: "A subagent in `.claude/agents/` has no `name` or no `description`.",
  reason:
    "Outside a plugin, Claude Code drops such a subagent. A file with none of a subagent's usual keys may be a note, and is not reported.",
  *prompt(prompt, context) {
    if (!prompt.plugin.isProject) return;
    const fields = subagentFields(prompt, context);
    const missing = REQUIRED.filter((key) => !fields[key]);
    if (missing.length === 0 || ![...REQUIRED, "tools", "model"].some((key) => key in fields)) return;
    yield {
      message: `The subagent has no ${list(missing.map(code), "or")}, so Claude Code drops it.`,
      help: `Add ${list(missing.map(code))} to the frontmatter.`,
    };
  },
  examples: (): Example[] => [
    { title: "No name", files: { [FILE]: promptText() }, findings: [`${FILE}:1`] },
    { title: "Both keys", files: { [FILE]: promptText("name: checker") }, findings: [] },
  ],
});
