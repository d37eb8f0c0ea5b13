export type { Agent, AgentId, Quirk } from "./agents/agent.ts";
export { agentById, agents } from "./agents/registry.ts";
export { CrewLoopError } from "./base/errors.ts";
export { LIMITS } from "./base/limits.ts";
export type { Edit, SourceFile, Span } from "./base/source-file.ts";
export { type PackOptions, type PackReport, packFolder as pack } from "./bundle/pack-folder.ts";
export { graphOf } from "./crew/collection-graph.ts";
export type { Contract } from "./crew/contract.generated.ts";
export type { CrewFile } from "./crew/crew.generated.ts";
export { type Crew, compileCrew, type Outcome, type Power, type Role } from "./crew/crew.ts";
export { flowGraph, type Graph, type GraphEdge, type GraphNode } from "./crew/graph.ts";
export { loadCrew } from "./crew/load.ts";
export { toMermaid } from "./crew/mermaid.ts";
export { powerForCommand, powerForPath } from "./crew/powers.ts";
export { type Move, movesFrom, type Run, type Step, step } from "./crew/step.ts";
export { type Collection, type LoadOptions, loadCollection, parseSkill } from "./skill/collection.ts";
export type { SkillFields } from "./skill/frontmatter.generated.ts";
export type { Page } from "./skill/pages.ts";
export type { Marketplace } from "./skill/plugin/manifest.ts";
export type { Plugin, Prompt } from "./skill/plugin/plugin.ts";
export type { Skill } from "./skill/skill.ts";
export { estimateTokens } from "./skill/tokens.ts";
export type { Config } from "./validate/config.generated.ts";
export type { RulePlugin } from "./validate/custom-rules.ts";
export type { Finding, Report, Severity } from "./validate/finding.ts";
export { type Format, formatReport } from "./validate/reporters/format.ts";
export { type Context, defineRule, type Example, type Problem, type Rule } from "./validate/rule.ts";
export { type RuleId, rules } from "./validate/rules/index.generated.ts";
export type { CheckOptions } from "./validate/settings.ts";
export { testRule } from "./validate/test-rule.ts";
export {
  fixText,
  type TextOptions,
  type ValidateOptions,
  validate,
  validateCollection,
  validateText,
} from "./validate/validate.ts";
