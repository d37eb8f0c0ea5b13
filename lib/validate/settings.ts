import { resolve } from "node:path";
import { selectAgents } from "../agents/registry.ts";
import { CrewLoopError } from "../base/errors.ts";
import { violations } from "../base/schema.ts";
import { checkConfig } from "./config.generated.ts";
import { namedRules, type ProjectConfig } from "./config.ts";
import { customRules, type RulePlugin } from "./custom-rules.ts";
import type { Settings } from "./engine.ts";
import type { Severity } from "./finding.ts";
import { checkRuleIds } from "./rule-ids.ts";
import { rules as builtInRules, type RuleId } from "./rules/index.generated.ts";

export interface CheckOptions {
  /** Also refuse whatever is outside the Agent Skills specification. */
  strict?: boolean;
  /** Ids of the agents that the skills must work in. Defaults to all. */
  agents?: readonly string[];
  /** Severities by rule id, built-in or from `plugins`. */
  rules?: { readonly [Id in RuleId | (string & {})]?: Severity | "off" };
  /** Custom rules, and remark-lint rules and presets. */
  plugins?: readonly RulePlugin[];
  /** What paths are relative to, in the arguments and in findings. Defaults to the working directory. */
  cwd?: string;
}

/** Checks the options, and lets them override the config file. */
export function toSettings(options: CheckOptions, config: ProjectConfig): Settings {
  const rules = [...builtInRules, ...customRules(options.plugins)];
  const ruleIds = [...rules.map(({ id }) => id), ...namedRules(config)];
  const severities: Settings["severities"] = Object.fromEntries(
    Object.entries(options.rules ?? {}).flatMap(([id, level]) => (level === undefined ? [] : [[id, level]])),
  );
  const [violation] = violations(checkConfig, { rules: severities });
  if (violation) throw new CrewLoopError(`In the options, ${violation.message}`, violation.help);
  checkRuleIds("The `rules` option", Object.keys(severities), ruleIds);
  return {
    cwd: resolve(options.cwd ?? "."),
    agents: selectAgents(options.agents?.length ? options.agents : config.agents),
    strict: options.strict ?? config.strict ?? false,
    rules,
    ruleIds,
    severities: { ...config.rules, ...severities },
    isIgnored: config.isIgnored,
  };
}
