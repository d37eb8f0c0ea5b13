import { didYouMean } from "../../../base/nearest.ts";
import { skillText } from "../../example.ts";
import { KnownNames } from "../../known-names.ts";
import { teachesAuthoring } from "../../meant-files.ts";
import { givesInstructions } from "../../meant-links.ts";
import { withSubagent } from "../../plugin/example.ts";
import { isForClaude } from "../../plugin/manifests.ts";
import { isPlaceholder } from "../../prose.ts";
import { defineRule, type Example } from "../../rule.ts";

const TYPE = /(?<=\bsubagent_type["'`*]{0,2} ?[:=]\*{0,2} ?["'`]?)([\w-]+):([\w:-]*\w)(?=[\s"'`,)]|$)/g;

export const rule = defineRule({
  id: "subagent/unknown-type",
  severity: "warning",
  summary: "The text starts a subagent that its plugin does not have.",
  reason:
    "Claude Code refuses the call. Only `subagent_type: plugin:name` is checked, and only when that plugin is here, since a name with no prefix may be the user's own subagent.",
  includesPrompts: true,
  *page(page, context) {
    const { text } = page.document.file;
    if (!page.skill.location || !text.includes("subagent_type")) return;
    for (const { 0: written, 1: prefix = "", 2: name = "", index: start } of text.matchAll(TYPE)) {
      const plugin = KnownNames.of(context.collection).plugin(prefix, page.skill);
      if (!plugin || !isForClaude(plugin, context)) continue;
      const names = plugin.subagents.map((subagent) => subagent.name);
      if (names.some((other) => lastPart(other) === lastPart(name))) continue;
      if (isPlaceholder(name) || teachesAuthoring(page) || !givesInstructions(page)) continue;
      yield {
        span: { start, end: start + written.length },
        message: `The plugin \`${prefix}\` has no subagent named \`${name}\`, so Claude Code refuses to start it.`,
        help: `${didYouMean(name, names)}Fix the name, or add the subagent to \`agents/\`.`,
      };
    }
  },
  examples: (): Example[] => {
    const starting = (type: string) => ({
      ...withSubagent(),
      "skills/sort/SKILL.md": skillText("sort", `Call Agent with \`subagent_type: "${type}"\`.`),
    });
    return [
      {
        title: "A subagent that was renamed",
        files: starting("shop:check"),
        findings: ["skills/sort/SKILL.md:6"],
      },
      { title: "Its own subagent", files: starting("shop:checker"), findings: [] },
      { title: "Another plugin's subagent", files: starting("till:payer"), findings: [] },
    ];
  },
});

/** A subagent in a subfolder has the folder's name before its own. */
function lastPart(name: string): string {
  return name.slice(name.lastIndexOf(":") + 1);
}
