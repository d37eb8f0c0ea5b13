import { dirname, join } from "node:path";
import { withManifest, withSubagent } from "../../plugin/example.ts";
import { isPrivate } from "../../plugin/left-out.ts";
import { isForClaude } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "subagent/no-description",
  severity: "warning",
  summary: "A subagent has no description.",
  reason:
    "Claude Code offers every Markdown file in `agents/` as a subagent, and the model chooses one by its description. Files in subfolders, and in a plugin that is itself one skill, are often prompts that the skill reads, and are not reported.",
  *prompt({ kind, plugin, file, frontmatter: { fault, fields } }, context) {
    if (kind !== "subagent" || plugin.isProject || !isForClaude(plugin, context) || isPrivate(file.path))
      return;
    if (
      dirname(file.path) !== join(plugin.root, "agents") ||
      context.collection.disk.list(plugin.root).has("SKILL.md")
    )
      return;
    if (fault ? fault.kind !== "missing" : !fields || fields.description) return;
    yield {
      message: "The subagent has no `description`, so Claude Code cannot tell the model when to use it.",
      help: "Start the file with frontmatter that has a `name` and a `description`. If it is not a subagent, move it out of `agents/`.",
    };
  },
  examples: (): Example[] => [
    {
      title: "No frontmatter",
      files: { "agents/checker.md": "Check each item.\n", ...withManifest() },
      findings: ["agents/checker.md:1"],
    },
    { title: "A description", files: withSubagent(), findings: [] },
  ],
});
