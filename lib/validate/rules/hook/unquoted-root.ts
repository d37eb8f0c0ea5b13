import { applyEdits } from "../../../base/source-file.ts";
import { launchesOf } from "../../plugin/configs.ts";
import { HOOKS, hooksText, ROOT, withHook } from "../../plugin/example.ts";
import { wordsOf } from "../../plugin/launch-words.ts";
import { isChosen, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

const FOLDER_VARIABLE = /^\$\{?CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)\}?$/;
/** A variable and a plain path, which mean the same in quotes. */
const PLAIN_PATH = /^\$\{?\w+\}?[\w./-]*$/;

export const rule = defineRule({
  id: "hook/unquoted-root",
  severity: "warning",
  summary: "A hook's command has the plugin's or project's folder variable without quotes.",
  reason:
    "The shell splits the path at each space, so the hook fails for every user whose home folder has one.",
  *plugin(plugin, context) {
    if (!isChosen("claude", context)) return;
    for (const launch of launchesOf(plugin).filter(({ agent }) => agent === "claude")) {
      const unquoted = wordsOf(launch).flatMap(({ shell }) =>
        shell?.parts?.some(({ text }) => FOLDER_VARIABLE.test(text)) ? shell : [],
      );
      const [first] = unquoted;
      if (!first) continue;
      const place = placeOf(launch, [...launch.at, "command"]);
      const edits = unquoted.map(({ pos, end, text }) => ({ start: pos, end, text: `"${text}"` }));
      const isSafe = unquoted.every(
        ({ pos, end, text }) => PLAIN_PATH.test(text) && launch.command.slice(pos, end) === text,
      );
      yield {
        ...place,
        message: `\`${first.text}\` has no quotes, so the hook fails in Claude Code when the path contains a space.`,
        help: 'Put the path in double quotes, written as `\\"` in JSON.',
        fix: isSafe ? { ...place.span, text: JSON.stringify(applyEdits(launch.command, edits)) } : undefined,
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "No quotes",
      files: { ...withHook(`sh ${ROOT}/check.sh --all`), "check.sh": "" },
      findings: [`${HOOKS}:3`],
      fixed: { [HOOKS]: hooksText(`sh "${ROOT}/check.sh" --all`) },
    },
    {
      title: "Arguments that no shell reads",
      files: { ...withHook({ type: "command", command: "sh", args: [`${ROOT}/check.sh`] }), "check.sh": "" },
      findings: [],
    },
  ],
});
