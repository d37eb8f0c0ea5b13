import { isObject } from "../../../base/json-file.ts";
import { childrenOf, eventsOf } from "../../plugin/configs.ts";
import { HOOKS, withHook } from "../../plugin/example.ts";
import { claudesConfigs, placeOf } from "../../plugin/manifests.ts";
import { intendedTool } from "../../plugin/prompts.ts";
import { defineRule, type Example } from "../../rule.ts";

const TOOL_EVENT = /^(?:(?:Pre|Post)ToolUse|Permission)/;

export const rule = defineRule({
  id: "hook/matcher",
  severity: "warning",
  summary: "A hook's matcher can never match a tool.",
  reason:
    "Claude Code compares the matcher with the tool's name alone, and letter case counts. A permission rule such as `Bash(git commit:*)` belongs in the hook's `if`.",
  *plugin(plugin, context) {
    const events = claudesConfigs(plugin.hooks, context).map(eventsOf).flatMap(childrenOf);
    for (const group of events.filter(({ at }) => TOOL_EVENT.test(String(at.at(-1)))).flatMap(childrenOf)) {
      const matcher = isObject(group.value) ? group.value.matcher : undefined;
      const help = typeof matcher === "string" && findFault(matcher);
      if (!help) continue;
      const message = `\`${matcher}\` matches no tool's name, so Claude Code never runs these hooks.`;
      yield { ...placeOf(group, [...group.at, "matcher"]), message, help };
    }
  },
  examples: (): Example[] => [
    {
      title: "A permission rule",
      files: withHook("date", "PreToolUse", "Bash(git commit:*)"),
      findings: [`${HOOKS}:2`],
    },
    {
      title: "The wrong letter case",
      files: withHook("date", "PreToolUse", "bash"),
      findings: [`${HOOKS}:2`],
    },
    {
      title: "Names and a pattern",
      files: withHook("date", "PreToolUse", "Write|Edit|mcp__shop__.*"),
      findings: [],
    },
  ],
});

function findFault(matcher: string): string | undefined {
  const tool = /^([A-Z]\w+)\([^()|?]*[\s:*/.][^()|]*\)$/.exec(matcher)?.[1];
  if (tool && !/\(\.\*\)$/.test(matcher)) return `Match \`${tool}\`, and put the rule in the hook's \`if\`.`;
  if (/^[^|]*(?:==|&&)/.test(matcher))
    return "Write tools' names with `|` between them, or a regular expression.";
  const intended = matcher.split("|").map(intendedTool);
  return intended.every(Boolean) ? `Write \`${intended.join("|")}\`.` : undefined;
}
