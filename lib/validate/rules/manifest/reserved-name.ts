import {
  isOfficialMarketplaceName,
  isReservedMarketplaceName,
  isReservedPluginName,
} from "../../../agents/claude-plugins.ts";
import type { Marketplace } from "../../../skill/plugin/manifest.ts";
import { jsonText, MANIFEST, MARKETPLACE, withManifest } from "../../plugin/example.ts";
import { declarationsOf, isChosen, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "manifest/reserved-name",
  severity: "error",
  summary: "A plugin or marketplace has a name that Claude Code reserves.",
  reason:
    "Claude Code refuses to add a marketplace with a name such as `agent-skills` or `claude-plugins`. A plugin whose name starts with `claude-` or `anthropic-` still installs, but fails `claude plugin validate`.",
  *marketplace(marketplace, context) {
    const { name } = marketplace.fields;
    if (marketplace.format.agent !== "claude" || !isChosen("claude", context) || typeof name !== "string")
      return;
    if (!isReservedMarketplaceName(name) || isAnthropics(marketplace)) return;
    yield {
      ...placeOf(marketplace, ["name"]),
      message: `The name \`${name}\` is reserved, so Claude Code refuses to add the marketplace.`,
      help: "Start the name with that of your team or product.",
    };
  },
  *collection(context) {
    if (!isChosen("claude", context)) return;
    const official = new Set(context.collection.marketplaces.filter(isAnthropics).map(({ json }) => json));
    for (const manifest of declarationsOf(context).filter(({ json }) => !official.has(json))) {
      const { name } = manifest.fields;
      if (manifest.format.agent !== "claude" || typeof name !== "string" || !isReservedPluginName(name))
        continue;
      yield {
        ...placeOf(manifest, [...manifest.at, "name"]),
        message: `The name \`${name}\` is reserved for Anthropic's plugins, so \`claude plugin validate\` fails.`,
        help: "Name the plugin for what it does, without `claude` or `anthropic`.",
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "An official marketplace's name",
      files: { [MARKETPLACE]: jsonText({ name: "agent-skills", owner: { name: "Grocer" }, plugins: [] }) },
      findings: [`${MARKETPLACE}:2`],
    },
    { title: "A reserved prefix", files: withManifest({ name: "claude-shop" }), findings: [`${MANIFEST}:2`] },
    { title: "A name of your own", files: withManifest(), findings: [] },
  ],
});

/** Such a marketplace may use the reserved names, for itself and in its entries. */
function isAnthropics({ fields: { name, owner } }: Marketplace): boolean {
  return (
    typeof name === "string" &&
    isOfficialMarketplaceName(name) &&
    /"Anthropic/.test(JSON.stringify(owner ?? ""))
  );
}
