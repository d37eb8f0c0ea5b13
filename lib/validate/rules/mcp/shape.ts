import { isObject } from "../../../base/json-file.ts";
import { checkClaudeMcp } from "../../plugin/claude-mcp.generated.ts";
import { childrenOf, serversOf } from "../../plugin/configs.ts";
import { jsonText, withManifest } from "../../plugin/example.ts";
import { claudesConfigs, placeOf, shapeProblems } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "mcp/shape",
  severity: "error",
  summary: "A plugin's MCP server is not in the form that Claude Code reads.",
  reason:
    "Claude Code drops the server. A local one needs a `command`, and a remote one needs a `type` as well as its `url`. Each `user_config` value that it uses must be declared in the manifest.",
  *plugin(plugin, context) {
    const owners = plugin.declarations.flatMap(({ fields }) => [fields, fields.channels].flat());
    const options = owners.flatMap((owner) => Object.keys((isObject(owner) && owner.userConfig) || {}));
    for (const servers of claudesConfigs(plugin.mcpServers, context).map(serversOf)) {
      yield* shapeProblems(checkClaudeMcp, servers, "Claude Code drops the server.");
      const fields = childrenOf(servers).flatMap(childrenOf);
      for (const field of [...fields, ...fields.flatMap(childrenOf)]) {
        if (typeof field.value !== "string") continue;
        for (const [, option = ""] of field.value.matchAll(/\$\{user_config\.(\w+)\}/g)) {
          if (options.includes(option)) continue;
          const message = `\`${option}\` is not in the manifest's \`userConfig\`, so Claude Code has no value for it.`;
          yield { ...placeOf(field, field.at), message, help: "Declare the option, or fix its name." };
        }
      }
    }
  },
  examples: (): Example[] => {
    const withServer = (shop: object) => ({
      ".mcp.json": jsonText({ mcpServers: { shop } }),
      ...withManifest(),
    });
    const url = "https://example.com/mcp";
    return [
      { title: "A URL with no type", files: withServer({ url }), findings: [".mcp.json:2"] },
      {
        title: "An option that is not declared",
        files: withServer({ command: "shop", env: { TOWN: `\${user_config.town}` } }),
        findings: [".mcp.json:2"],
      },
      { title: "A remote server", files: withServer({ type: "http", url }), findings: [] },
    ];
  },
});
