import { KnownNames } from "../../known-names.ts";
import { promptText, ROOT, withHook } from "../../plugin/example.ts";
import { hookTexts, matchesIn } from "../../plugin/hook-texts.ts";
import { defineRule, type Example } from "../../rule.ts";

const COMMAND = /(?<=[\s`"'(])\/([a-z][\w-]*):([a-z][a-z\d-]*[a-z\d])(?=[\s`"')\\,.])/g;

export const rule = defineRule({
  id: "hook/unknown-command",
  severity: "warning",
  summary: "A hook names a `/plugin:command` that its plugin does not have.",
  reason:
    "Hooks tell the user or the model what to run next, and a rename easily misses their scripts. Comments, and the commands of other plugins, are not reported.",
  *plugin(plugin, context) {
    for (const source of hookTexts(plugin, context)) {
      for (const { match, span } of matchesIn(source, COMMAND)) {
        const [written, prefix = "", name = ""] = match;
        if (!plugin.names.includes(prefix) || KnownNames.of(context.collection).offers(plugin, name))
          continue;
        yield {
          file: source.file,
          span,
          message: `The plugin has no skill, command or workflow named \`${name}\`, so Claude Code does not know \`${written}\`.`,
          help: "Fix the name, or add the command.",
        };
      }
    }
  },
  examples: (): Example[] => {
    const files = { ...withHook(`sh "${ROOT}/greet.sh"`), "greet.sh": 'echo "Run /shop:pay first."\n' };
    return [
      { title: "A command that was removed", files, findings: ["greet.sh:1"] },
      { title: "A command that exists", files: { ...files, "commands/pay.md": promptText() }, findings: [] },
    ];
  },
});
