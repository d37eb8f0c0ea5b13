import { basename } from "node:path";
import { CLAUDE_COMMANDS } from "../../../agents/built-ins.ts";
import { pluginOwning } from "../../../skill/plugin/find.ts";
import { skillText } from "../../example.ts";
import { readersOf } from "../../readers.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "portability/built-in-name",
  severity: "warning",
  summary: "A skill has the name of one of Claude Code's built-in commands.",
  reason:
    "The skill replaces the command, so the user can no longer run it. A plugin's skills get the plugin's name as a prefix, and are not reported. Nor are the names of the skills that come with Claude Code, which are meant to be replaced.",
  *skill({ dir, location, frontmatter }, { agents, collection }) {
    const name = basename(dir);
    if (!location || !CLAUDE_COMMANDS.has(name)) return;
    const place = readersOf(dir, agents);
    if (!(place?.readers ?? agents).some(({ id }) => id === "claude")) return;
    if (!place && pluginOwning(dir, collection.disk)) return;
    yield {
      span: frontmatter.locate(["name"]).value,
      message: `In Claude Code, \`/${name}\` now loads this skill instead of the built-in command.`,
      help: "Rename the skill and its folder, or ship it in a plugin.",
    };
  },
  examples: (): Example[] => [
    {
      title: "A skill named status",
      files: { "status/SKILL.md": skillText("status") },
      findings: ["status/SKILL.md:2"],
    },
    {
      title: "The same in a plugin",
      files: {
        ".claude-plugin/plugin.json": '{ "name": "shop" }',
        "skills/status/SKILL.md": skillText("status"),
      },
      findings: [],
    },
  ],
});
