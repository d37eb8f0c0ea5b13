import { isObject } from "../../../base/json-file.ts";
import { checkClaudeHooks } from "../../plugin/claude-hooks.generated.ts";
import { CLAUDE_EVENTS, eventsOf } from "../../plugin/configs.ts";
import { HOOKS, jsonText, MANIFEST, withHook, withManifest } from "../../plugin/example.ts";
import { claudesConfigs, isForClaude, placeOf, shapeProblems } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "hook/shape",
  severity: "error",
  summary: "A plugin's hooks are not in the form that Claude Code reads.",
  reason:
    "Claude Code skips such a hook, so the check or guard that it provides is silently missing. A hooks file has its events under a `hooks` key, and a manifest has them directly. Each event lists matchers, and each matcher lists hooks with a `type`.",
  *plugin(plugin, context) {
    for (const config of claudesConfigs(plugin.hooks, context)) {
      const events = eventsOf(config);
      const { value } = events;
      if (value === undefined) {
        if (isObject(config.value) && "modules" in config.value) continue;
        const message = "The file has no `hooks` key, so Claude Code loads no hooks from it.";
        yield { file: config.json.file, message, help: 'Put the events inside `{"hooks": {…}}`.' };
      } else if (!isObject(value)) {
        const message = "`hooks` is not a mapping of events, so Claude Code loads no hooks from it.";
        yield {
          ...placeOf(events, events.at, "key"),
          message,
          help: 'Write it as `{"EVENT": [{"hooks": […]}]}`.',
        };
      } else {
        const known = Object.fromEntries(
          Object.entries(value).filter(([event]) => CLAUDE_EVENTS.includes(event)),
        );
        yield* shapeProblems(checkClaudeHooks, { ...events, value: known }, "Claude Code skips the hook.");
      }
    }
    for (const entry of isForClaude(plugin, context) ? plugin.entries : []) {
      const { hooks } = entry.fields;
      if (entry.format.agent !== "claude" || !(typeof hooks === "string" || Array.isArray(hooks))) continue;
      yield {
        ...placeOf(entry, [...entry.at, "hooks"]),
        message: "Claude Code loads no hooks from a path or list in a marketplace's entry.",
        help: "Remove the key, and keep the hooks in `hooks/hooks.json` or name them in `plugin.json`.",
      };
    }
  },
  examples: (): Example[] => {
    const stop = { Stop: [{ hooks: [{ type: "command", command: "date" }] }] };
    return [
      {
        title: "No `hooks` key",
        files: { [HOOKS]: jsonText(stop), ...withManifest() },
        findings: [`${HOOKS}:1`],
      },
      {
        title: "An unknown type",
        files: withHook({ type: "shell", command: "date" }),
        findings: [`${HOOKS}:3`],
      },
      {
        title: "No matcher around the hook",
        files: withManifest({ hooks: { Stop: [{ type: "command", command: "date" }] } }),
        findings: [`${MANIFEST}:3`],
      },
      { title: "Hooks in the manifest", files: withManifest({ hooks: stop }), findings: [] },
    ];
  },
});
