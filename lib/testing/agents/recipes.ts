/** How to run one agent offline against a scripted model. */
export interface Recipe {
  /** What a user would set to reach a model at `url`. It goes into the sandbox's environment. */
  env?: (url: string) => Record<string, string>;
  /** Files in its home. */
  settings?: (url: string, project: string) => Record<string, string>;
  /** Variables that keep it off the network. Its launcher sets them, so they survive an allow-list. */
  offline: Record<string, string>;
  /** The arguments for one unattended turn, with the prompt on stdin and tools and hooks allowed. */
  headless: string;
}

const KEY = "not-a-real-key";
const NO_REPORTS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};

const recipes = {
  claude: {
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY }),
    offline: {
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    headless:
      "-p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash,Skill",
  },
  codex: {
    settings: (url, project) => ({
      "config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
wire_api = "responses"

[projects."${project}"]
trust_level = "trusted"
`,
    }),
    offline: {},
    headless: "exec --json --sandbox danger-full-access --dangerously-bypass-hook-trust -",
  },
  opencode: {
    settings: (url) => ({
      "opencode.json": JSON.stringify({
        model: "mock/mock",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { mock: {} },
          },
        },
      }),
    }),
    offline: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_SHARE: "1",
      npm_config_offline: "true",
    },
    headless: "run --format json --auto",
  },
  kimi: {
    env: (url) => ({
      KIMI_MODEL_NAME: "mock",
      KIMI_MODEL_API_KEY: KEY,
      KIMI_MODEL_PROVIDER_TYPE: "openai",
      KIMI_MODEL_BASE_URL: `${url}/v1`,
    }),
    offline: { KIMI_DISABLE_TELEMETRY: "1", KIMI_CODE_NO_AUTO_UPDATE: "1" },
    headless: "--prompt --stdin --output-format stream-json",
  },
  pi: {
    settings: (url) => ({
      "models.json": JSON.stringify({
        providers: {
          mock: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "mock" }] },
        },
      }),
      "settings.json": JSON.stringify({ defaultProvider: "mock", defaultModel: "mock" }),
    }),
    offline: { PI_OFFLINE: "1", PI_TELEMETRY: "0" },
    headless: "--print --mode json --approve",
  },
  qwen: {
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: "mock" }),
    settings: () => ({
      "settings.json": JSON.stringify({
        ...NO_REPORTS,
        security: { auth: { selectedType: "openai" } },
        memory: { enableManagedAutoMemory: false },
      }),
    }),
    offline: {},
    headless: "--output-format stream-json --approval-mode yolo",
  },
  copilot: {
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: "mock",
    }),
    offline: { COPILOT_OFFLINE: "true", COPILOT_AUTO_UPDATE: "false" },
    headless: "--output-format json --allow-all-tools --no-ask-user --trust-folder",
  },
  gemini: {
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: KEY,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    settings: () => ({
      "settings.json": JSON.stringify({
        ...NO_REPORTS,
        security: { auth: { selectedType: "gemini-api-key" } },
        model: { name: "gemini-2.5-pro" },
      }),
    }),
    offline: { GEMINI_TELEMETRY_ENABLED: "false" },
    headless: "--output-format stream-json --approval-mode yolo",
  },
} satisfies Record<string, Recipe>;

/** An agent that runs offline, and so can follow a script. */
export type DrivenAgent = keyof typeof recipes;

export const RECIPES: Record<DrivenAgent, Recipe> = recipes;
