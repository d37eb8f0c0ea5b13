import { agentById } from "../../../agents/registry.ts";
import { isObject } from "../../../base/json-file.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { CLAUDE_EVENTS, eventsOf } from "../../plugin/configs.ts";
import { HOOKS, jsonText, withHook } from "../../plugin/example.ts";
import { claudesConfigs, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "hook/unknown-event",
  severity: "error",
  summary: "A hook is set for an event that Claude Code does not have.",
  reason:
    "The hook never runs. Letter case counts. An event of another agent is accepted when the plugin has a manifest for that agent, since they share the file.",
  *plugin(plugin, context) {
    const others = plugin.manifests.flatMap(({ format }) =>
      Object.keys(agentById(format.agent).hookProtocol.events),
    );
    for (const events of claudesConfigs(plugin.hooks, context).map(eventsOf)) {
      for (const event of isObject(events.value) ? Object.keys(events.value) : []) {
        if (CLAUDE_EVENTS.includes(event) || others.includes(event)) continue;
        if (/^(?:[_$/]|description$|comment$)/.test(event)) continue;
        yield {
          ...placeOf(events, [...events.at, event], "key"),
          message: `Claude Code has no event \`${event}\`, so these hooks never run.`,
          help:
            event === "hooks"
              ? "Remove this level, and put the events directly under the first `hooks`."
              : `${didYouMean(event, CLAUDE_EVENTS)}Use an event such as \`PreToolUse\`, \`SessionStart\` or \`Stop\`.`,
        };
      }
    }
  },
  examples: (): Example[] => [
    { title: "The wrong letter case", files: withHook("date", "sessionStart"), findings: [`${HOOKS}:2`] },
    {
      title: "An event of Gemini CLI, in a plugin for both",
      files: {
        ...withHook("date", "BeforeTool"),
        "gemini-extension.json": jsonText({ name: "shop", version: "1.0.0" }),
      },
      findings: [],
    },
  ],
});
