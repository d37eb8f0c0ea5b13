import type { FileTree } from "../../base/file-tree.ts";

export const MANIFEST = ".claude-plugin/plugin.json";
export const MARKETPLACE = ".claude-plugin/marketplace.json";
export const HOOKS = "hooks/hooks.json";
// biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in.
export const ROOT = "${CLAUDE_PLUGIN_ROOT}";

/** JSON for examples, with each key on its own line. The first is on line 2. */
export function jsonText(fields: object): string {
  const lines = Object.entries(fields).map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`);
  return `{\n${lines.join(",\n")}\n}\n`;
}

/** The manifest of the plugin `shop`, with more keys from line 3. */
export function withManifest(fields: object = {}): Record<string, string> {
  return { [MANIFEST]: jsonText({ name: "shop", ...fields }) };
}

/** A marketplace with these entries, one on each line from line 5. */
export function withEntries(...entries: object[]): Record<string, string> {
  const lines = entries.map((entry) => `    ${JSON.stringify(entry)}`).join(",\n");
  return {
    [MARKETPLACE]: `{\n  "name": "market",\n  "owner": {"name":"Grocer"},\n  "plugins": [\n${lines}\n  ]\n}\n`,
  };
}

/** A hooks file with one hook. Its event and matcher are on line 2, and the hook is on line 3. */
export function hooksText(hook: object | string, event: string = "Stop", matcher?: string): string {
  const fields = typeof hook === "string" ? { type: "command", command: hook } : hook;
  const first = matcher === undefined ? "" : `"matcher": ${JSON.stringify(matcher)}, `;
  return `{"hooks": {\n  "${event}": [{${first}"hooks": [\n    ${JSON.stringify(fields)}\n  ]}]\n}}\n`;
}

export function withHook(...args: Parameters<typeof hooksText>): FileTree {
  return { [HOOKS]: hooksText(...args), ...withManifest() };
}

/** A command or subagent with more frontmatter, which starts on line 3. */
export function promptText(...lines: string[]): string {
  return `---\n${["description: Checks a shopping list.", ...lines].join("\n")}\n---\n\nCheck each item.\n`;
}

export function withSubagent(...lines: string[]): FileTree {
  return { "agents/checker.md": promptText(...lines), ...withManifest() };
}

export function withCommand(...lines: string[]): FileTree {
  return { "commands/check.md": promptText(...lines), ...withManifest() };
}
