import { code, list } from "../../../base/words.ts";
import { pluginAt } from "../../../skill/plugin/find.ts";
import { skillText } from "../../example.ts";
import { MARKETPLACE, withEntries, withManifest } from "../../plugin/example.ts";
import { isChosen, isRead, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

const COMPONENT_KEYS = ["commands", "agents", "skills", "hooks", "outputStyles", "themes"];

export const rule = defineRule({
  id: "manifest/conflict",
  severity: "error",
  summary: "A marketplace's entry conflicts with another entry, or with the plugin's own manifest.",
  reason:
    'Of two entries with one name, only one can be installed. With `"strict": false`, an entry that lists parts of the plugin takes the place of `plugin.json`, and Claude Code refuses a plugin that has both.',
  *marketplace(marketplace, context) {
    if (!isRead(marketplace, context)) return;
    const { disk } = context.collection;
    const names = new Set<unknown>();
    for (const entry of marketplace.entries) {
      const { fields, at, root, source } = entry;
      if (typeof fields.name === "string" && names.has(fields.name)) {
        const message = `An earlier entry is also named ${code(fields.name)}, so only one of them can be installed.`;
        yield { ...placeOf(entry, [...at, "name"]), message, help: "Rename or remove one of them." };
      }
      names.add(fields.name);
      const keys = COMPONENT_KEYS.filter((key) => key in fields);
      if (entry.format.agent !== "claude" || !isChosen("claude", context)) continue;
      if (
        fields.strict !== false ||
        keys.length === 0 ||
        !source ||
        !disk.lookup(marketplace.root, root).found
      )
        continue;
      if (!pluginAt(root, disk)?.manifests.some(({ format }) => format.agent === "claude")) continue;
      yield {
        ...placeOf(entry, [...at, "strict"]),
        message: `The plugin has its own \`plugin.json\`, and the entry sets ${list(keys.map(code))} with \`"strict": false\`. Claude Code refuses the plugin.`,
        help: 'Remove `"strict": false`, or move those keys to `plugin.json`.',
      };
    }
  },
  examples: (): Example[] => {
    const shop = { name: "shop", source: "./" };
    const alone = {
      ...withEntries({ ...shop, strict: false, skills: ["./sort"] }),
      "sort/SKILL.md": skillText("sort"),
    };
    return [
      { title: "One name twice", files: withEntries(shop, shop), findings: [`${MARKETPLACE}:6`] },
      { title: "Two manifests", files: { ...alone, ...withManifest() }, findings: [`${MARKETPLACE}:5`] },
      { title: "The entry as the only manifest", files: alone, findings: [] },
    ];
  },
});
