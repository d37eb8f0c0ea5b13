import { MARKETPLACE, withEntries, withManifest } from "../../plugin/example.ts";
import { isChosen, isRead, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "manifest/name-mismatch",
  severity: "warning",
  summary: "A marketplace lists a plugin under another name than the plugin's own.",
  reason:
    "Codex refuses to install it. In Claude Code, users install it under one name and call its skills under the other. Several entries that share one folder are not reported.",
  *plugin({ manifests, entries }, context) {
    for (const entry of entries) {
      const own = manifests.find(({ format }) => format.agent === entry.format.agent);
      const [listed, name] = [entry.fields.name, own?.fields.name];
      if (typeof listed !== "string" || typeof name !== "string" || listed === name) continue;
      if (!isRead(entry, context) || entries.some((other) => other !== entry && other.json === entry.json))
        continue;
      const breaksCodex = isChosen("codex", context) && ["claude", "codex"].includes(entry.format.agent);
      yield {
        ...placeOf(entry, [...entry.at, "name"]),
        message: `The entry is named \`${listed}\`, but the plugin names itself \`${name}\`.${breaksCodex ? " Codex refuses to install it." : ""}`,
        help: "Use one name in both files.",
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "A plugin that was renamed",
      files: { ...withEntries({ name: "store", source: "./" }), ...withManifest() },
      findings: [`${MARKETPLACE}:5`],
    },
    {
      title: "One name",
      files: { ...withEntries({ name: "shop", source: "./" }), ...withManifest() },
      findings: [],
    },
  ],
});
