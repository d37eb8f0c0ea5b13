import { pluginOwning } from "../../../skill/plugin/find.ts";
import { skillText } from "../../example.ts";
import { givesInstructions } from "../../meant-links.ts";
import { withSubagent } from "../../plugin/example.ts";
import { isForClaude } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

const TYPE = /(?<=\bsubagent_type["'`*]{0,2} ?[:=]\*{0,2} ?["'`]?)[\w-]+(?=[\s"'`,)]|$)/g;
const BUILT_IN = /^(?:general-purpose|explore|plan)$/i;

export const rule = defineRule({
  id: "subagent/missing-prefix",
  severity: "warning",
  summary: "The text starts its plugin's subagent without the plugin's name.",
  reason:
    "Claude Code knows a plugin's subagent only as `plugin:name`, and refuses a `subagent_type` with the name alone. Each name is reported once on a page, and not on a page that also gives the full name.",
  includesPrompts: true,
  *page(page, context) {
    const { text } = page.document.file;
    if (!page.skill.location || !text.includes("subagent_type") || !givesInstructions(page)) return;
    const plugin = pluginOwning(page.skill.location.realDir, context.collection.disk);
    if (!plugin || plugin.isProject || !isForClaude(plugin, context)) return;
    const unreported = new Set(plugin.subagents.map(({ name }) => name));
    for (const { 0: name, index: start } of text.matchAll(TYPE)) {
      const full = `${plugin.names[0]}:${name}`;
      if (BUILT_IN.test(name) || !unreported.delete(name) || text.includes(full)) continue;
      yield {
        span: { start, end: start + name.length },
        message: `\`${name}\` is a plugin's subagent, so Claude Code refuses to start it by this name alone.`,
        help: `Write \`${full}\`.`,
      };
    }
  },
  examples: (): Example[] => {
    const starting = (type: string) => ({
      ...withSubagent(),
      "skills/sort/SKILL.md": skillText("sort", `Call Agent with \`subagent_type: "${type}"\`.`),
    });
    return [
      { title: "The name alone", files: starting("checker"), findings: ["skills/sort/SKILL.md:6"] },
      { title: "The full name", files: starting("shop:checker"), findings: [] },
      { title: "A subagent of the user's", files: starting("payer"), findings: [] },
    ];
  },
});
