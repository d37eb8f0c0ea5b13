import { basename } from "node:path";
import { loadedSkillFolders } from "../../../skill/plugin/skills.ts";
import { skillText } from "../../example.ts";
import { withCommand } from "../../plugin/example.ts";
import { isForClaude, isLoadedByClaude } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "command/hides-skill",
  severity: "warning",
  summary: "A command has the same name as a skill of its plugin.",
  reason:
    "Claude Code has one list for both, and keeps the command. A command that says to use the skill then only loads itself again. One that names the skill's file, so that the model can read it, is not reported.",
  *plugin(plugin, context) {
    if (plugin.isProject || plugin.commands.length === 0 || !isForClaude(plugin, context)) return;
    const skills = new Set(
      [...loadedSkillFolders(plugin, "claude", context.collection.disk)].map((folder) => basename(folder)),
    );
    for (const { name, file } of plugin.commands) {
      if (
        !skills.has(name) ||
        !isLoadedByClaude(plugin, "commands", file.path) ||
        file.text.includes("SKILL.md")
      )
        continue;
      yield {
        file,
        message: `The plugin also has a skill \`${name}\`. Claude Code loads this command in its place, and never the skill.`,
        help: `Remove the command, since \`/${name}\` starts the skill without it, or rename one of them.`,
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "One name for both",
      files: { ...withCommand(), "skills/check/SKILL.md": skillText("check") },
      findings: ["commands/check.md:1"],
    },
    {
      title: "Two names",
      files: { ...withCommand(), "skills/sort/SKILL.md": skillText("sort") },
      findings: [],
    },
  ],
});
