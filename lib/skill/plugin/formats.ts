/** A file by which some agents recognise a plugin, or a marketplace of plugins. */
export interface ManifestFormat {
  /** From the root of the plugin or marketplace. */
  path: string;
  /** The id of the agent whose format this is. Others may read it too. */
  agent: string;
  /** For a file name that other tools use too: what a real manifest contains. */
  marker?: RegExp;
}

export const CLAUDE_PLUGIN: ManifestFormat = { path: ".claude-plugin/plugin.json", agent: "claude" };
export const CLAUDE_MARKETPLACE: ManifestFormat = {
  path: ".claude-plugin/marketplace.json",
  agent: "claude",
};

export const PLUGIN_FORMATS: readonly ManifestFormat[] = [
  CLAUDE_PLUGIN,
  { path: ".codex-plugin/plugin.json", agent: "codex" },
  { path: ".cursor-plugin/plugin.json", agent: "cursor" },
  { path: ".github/plugin/plugin.json", agent: "copilot" },
  { path: "gemini-extension.json", agent: "gemini" },
  { path: "qwen-extension.json", agent: "qwen" },
  { path: "kimi.plugin.json", agent: "kimi" },
  { path: ".kimi-plugin/plugin.json", agent: "kimi" },
  { path: "plugin.json", agent: "copilot", marker: /agent-plugins\.org/ },
  { path: "package.json", agent: "pi", marker: /"pi"\s*:\s*\{/ },
];

export const MARKETPLACE_FORMATS: readonly ManifestFormat[] = [
  CLAUDE_MARKETPLACE,
  { path: ".agents/plugins/marketplace.json", agent: "codex" },
  { path: ".cursor-plugin/marketplace.json", agent: "cursor" },
  { path: ".github/plugin/marketplace.json", agent: "copilot" },
];

/** A folder that has none of these names is neither a plugin nor a marketplace by itself. */
export const MANIFEST_NAMES: ReadonlySet<string> = new Set(
  [...PLUGIN_FORMATS, ...MARKETPLACE_FORMATS].map(({ path }) => path.replace(/\/.*/, "")),
);
