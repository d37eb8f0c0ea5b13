import { MAX_PROMPT_BYTES } from "../../../agents/claude-plugins.ts";
import { promptText, withManifest, withSubagent } from "../../plugin/example.ts";
import { isForClaude } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "size/large-prompt",
  severity: "error",
  summary: "A command or subagent is too large to load.",
  reason: "Claude Code leaves it out, and says nothing.",
  *prompt({ file, kind, plugin }, context) {
    if (Buffer.byteLength(file.text) <= MAX_PROMPT_BYTES || !isForClaude(plugin, context)) return;
    yield {
      message: `The file is over ${MAX_PROMPT_BYTES / 2 ** 20} MiB, so Claude Code drops the ${kind}.`,
      help: "Move the long text to files that it reads when it needs them.",
    };
  },
  examples: (): Example[] => [
    {
      title: "A whole handbook",
      files: { "agents/checker.md": promptText() + "Check it again.\n".repeat(70_000), ...withManifest() },
      findings: ["agents/checker.md:1"],
    },
    { title: "A short prompt", files: withSubagent(), findings: [] },
  ],
});
