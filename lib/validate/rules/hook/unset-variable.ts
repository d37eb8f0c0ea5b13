import { HOOKS, hooksText, ROOT, withHook } from "../../plugin/example.ts";
import { hookTexts, matchesIn } from "../../plugin/hook-texts.ts";
import { defineRule, type Example } from "../../rule.ts";

/** Names that people expect for the tool call. One with a default, as in `${NAME:-…}`, does not match. */
const EVENT_VARIABLE =
  /\$\{?((?:CLAUDE_)?TOOL_(?:NAME|INPUT\w*|OUTPUT|RESULT)|CLAUDE_FILE_PATHS?)\b(?!:?[-=+])/g;
const PLUGIN_VARIABLE = /\$\{(CLAUDE_PLUGIN_ROOT)\}/g;

export const rule = defineRule({
  id: "hook/unset-variable",
  severity: "warning",
  summary: "A hook reads a variable that Claude Code does not set.",
  reason: `Claude Code passes the tool call as JSON on standard input. A variable such as \`$CLAUDE_TOOL_INPUT\` is empty, so a guard that reads it lets everything through. \`${ROOT}\` exists only in a plugin. A variable that the hook sets, or gives a default, is not reported.`,
  *plugin(plugin, context) {
    for (const source of hookTexts(plugin, context)) {
      const { file, text } = source;
      const isSettings = plugin.isProject && file.path.endsWith(".json");
      const seen = new Set<string>();
      for (const pattern of isSettings ? [EVENT_VARIABLE, PLUGIN_VARIABLE] : [EVENT_VARIABLE]) {
        for (const { match, span } of matchesIn(source, pattern)) {
          const [, name = ""] = match;
          if (seen.has(name)) continue;
          seen.add(name);
          // Where the name has no `$`, the hook sets it.
          if (new RegExp(`(?<![\\w$]|\\$\\{)${name}\\b`).test(text.replace(/^[ \t]*#.*/gm, ""))) continue;
          yield {
            file,
            span,
            message: `Claude Code does not set \`${name}\` for this hook.`,
            help:
              pattern === PLUGIN_VARIABLE
                ? 'Outside a plugin, start the path with `"$CLAUDE_PROJECT_DIR"`.'
                : "Read the JSON on standard input, as in `jq -r .tool_input.file_path`.",
          };
        }
      }
    }
  },
  examples: (): Example[] => {
    const running = (script: string) => ({ ...withHook(`sh "${ROOT}/check.sh"`), "check.sh": script });
    return [
      { title: "In a command", files: withHook('wc "$CLAUDE_FILE_PATHS"'), findings: [`${HOOKS}:3`] },
      {
        title: "In a script",
        files: running('# TOOL_INPUT is the call.\necho "$TOOL_INPUT"\n'),
        findings: ["check.sh:2"],
      },
      {
        title: "A plugin's variable in a project",
        files: { ".claude/settings.json": hooksText(`sh "${ROOT}/check.sh"`) },
        findings: [".claude/settings.json:3"],
      },
      { title: "Set by the script", files: running('TOOL_INPUT=$(cat)\necho "$TOOL_INPUT"\n'), findings: [] },
    ];
  },
});
