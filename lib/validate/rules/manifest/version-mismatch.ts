import { jsonText, MARKETPLACE, withEntries, withManifest } from "../../plugin/example.ts";
import { isRead, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "manifest/version-mismatch",
  severity: "warning",
  summary: "A plugin's manifests and marketplace entries give different versions.",
  reason:
    "A release changed one file and missed another. Agents use the version to decide whether there is an update, so some users stay on the old one. Claude Code takes the version in `plugin.json`, and ignores the entry's. Build metadata after a `+` is not compared.",
  *plugin({ manifests, entries }, context) {
    const versioned = [...manifests, ...entries].filter(
      (manifest) => typeof manifest.fields.version === "string" && isRead(manifest, context),
    );
    for (const manifest of versioned) {
      const own = manifests.filter((other) => versioned.includes(other));
      const sameAgent =
        manifest.at.length > 0 && own.find(({ format }) => format.agent === manifest.format.agent);
      const reference = sameAgent || own[0];
      const [found, expected] = [manifest, reference].map((one) =>
        String(one?.fields.version).replace(/\+.*/, ""),
      );
      if (!reference || found === expected) continue;
      yield {
        ...placeOf(manifest, [...manifest.at, "version"]),
        message: `The version is ${found} here, but ${expected} in \`${context.show(reference.json.file.path)}\`.`,
        help: manifest.at.length > 0 ? "Make them equal, or remove the entry's version." : "Make them equal.",
      };
    }
  },
  examples: (): Example[] => {
    const released = withManifest({ version: "1.1.0" });
    return [
      {
        title: "An entry and another agent's manifest left behind",
        files: {
          ...released,
          ...withEntries({ name: "shop", source: "./", version: "1.0.0" }),
          "gemini-extension.json": jsonText({ name: "shop", version: "1.0.0" }),
        },
        findings: [`${MARKETPLACE}:5`, "gemini-extension.json:3"],
      },
      {
        title: "The version in one place",
        files: { ...released, ...withEntries({ name: "shop", source: "./" }) },
        findings: [],
      },
    ];
  },
});
