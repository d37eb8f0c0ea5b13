import { join } from "node:path";
import { type Launch, launchesOf } from "../../plugin/configs.ts";
import { HOOKS, ROOT, withHook } from "../../plugin/example.ts";
import { isScript, type LaunchWord, PLUGIN_ROOT, wordsOf } from "../../plugin/launch-words.ts";
import { isChosen, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

/** A variable for the plugin's folder that Claude Code does not set, or a template's placeholder. */
const UNSET_VARIABLE =
  /^(?:\{\{\w+\}\}|\$\{?(?:(?:CLAUDE_)?PLUGINS?_(?:DIR|PATH)|PLUGIN_ROOT|pluginDir)\}?)(?=\/)/;

export const rule = defineRule({
  id: "hook/script-path",
  severity: "error",
  summary: "A hook or an MCP server names its script by a path that does not lead to the plugin's folder.",
  reason: `Claude Code runs them in the user's project, and only \`${ROOT}\` leads to the plugin. A shell does not expand it in single quotes, and in \`args\` it needs its braces.`,
  *plugin(plugin, context) {
    if (plugin.isProject || !isChosen("claude", context)) return;
    const isShipped = (path: string): boolean =>
      context.collection.disk.lookup(plugin.root, join(plugin.root, path)).found;
    for (const launch of launchesOf(plugin).filter(({ agent }) => agent === "claude")) {
      // At a repository's root, `.mcp.json` is also the project's own, where a relative path is right.
      const isProjects = launch.kind === "server" && launch.at.length < 3 && isShipped(".git");
      for (const word of wordsOf(launch)) {
        const fault = findFault(word, launch, (path) => !isProjects && isShipped(path));
        if (!fault) continue;
        yield {
          ...placeOf(launch, word.at),
          message: `\`${word.value}\` ${fault}, so Claude Code cannot run the ${launch.kind}.`,
          help: `Start the path with \`${ROOT}\`${word.shell ? ", and put it in double quotes" : ""}.`,
        };
      }
    }
  },
  examples: (): Example[] => {
    const running = (command: string) => ({ ...withHook(command), "check.sh": "" });
    return [
      { title: "Single quotes", files: running(`sh '${ROOT}/check.sh'`), findings: [`${HOOKS}:3`] },
      { title: "A relative path", files: running("sh ./check.sh"), findings: [`${HOOKS}:3`] },
      { title: "An unknown variable", files: running('sh "$PLUGIN_DIR/check.sh"'), findings: [`${HOOKS}:3`] },
      { title: "A change of folder first", files: running(`cd "${ROOT}" && sh ./check.sh`), findings: [] },
      {
        title: "Single quotes for an inner shell",
        files: running(`sh -c '. "${ROOT}/check.sh"'`),
        findings: [],
      },
    ];
  },
});

function findFault(
  word: LaunchWord,
  launch: Launch,
  isShipped: (path: string) => boolean,
): string | undefined {
  const { value, shell, previous = "" } = word;
  if (/^-\w*c$/.test(previous)) return undefined;
  if (PLUGIN_ROOT.test(value) && shell?.text.startsWith("'")) return "is in single quotes";
  if (!shell && value.startsWith("$CLAUDE_PLUGIN_ROOT")) return "has no braces around the variable";
  const all = [launch.command, ...(launch.args ?? [])].join(" ");
  // The command finds its own way, by a variable that it sets or by changing folder.
  if (launch.hasCwd || !isScript(word) || /\bcd |PLUGIN_\w+=|\|\||--(?:directory|cwd|prefix)/.test(all))
    return undefined;
  if (UNSET_VARIABLE.test(value)) return "starts with a variable that is not set";
  const isRelative = /^[\w.]/.test(value) && (value.includes("/") || word.previous !== undefined);
  return isRelative && isShipped(value) ? "is looked for in the user's project" : undefined;
}
