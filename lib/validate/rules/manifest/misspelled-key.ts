import { closestKey } from "../../intended-key.ts";
import { schema as marketplace } from "../../plugin/claude-marketplace.generated.ts";
import { schema as plugin } from "../../plugin/claude-plugin.generated.ts";
import { MANIFEST, withManifest } from "../../plugin/example.ts";
import { declarationsOf, isChosen, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "manifest/misspelled-key",
  severity: "warning",
  summary: "An unknown key in a Claude Code manifest looks like a typo of a known one.",
  reason: "Claude Code ignores keys that it does not know, so the setting has no effect.",
  *collection(context) {
    if (!isChosen("claude", context)) return;
    const known = Object.keys({ ...plugin.properties, ...marketplace.properties.plugins.items.properties });
    for (const manifest of declarationsOf(context)) {
      if (manifest.format.agent !== "claude") continue;
      for (const key of Object.keys(manifest.fields)) {
        const intended = closestKey(key, known, manifest.fields);
        if (!intended) continue;
        yield {
          ...placeOf(manifest, [...manifest.at, key], "key"),
          message: `Claude Code ignores \`${key}\`.`,
          help: `Did you mean \`${intended}\`?`,
        };
      }
    }
  },
  examples: (): Example[] => [
    { title: "An underscore", files: withManifest({ mcp_servers: {} }), findings: [`${MANIFEST}:3`] },
    { title: "A key of your own", files: withManifest({ aisle: "dairy" }), findings: [] },
  ],
});
