import type { Agent } from "../agents/agent.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import type { Edit, SourceFile } from "../base/source-file.ts";
import { compareText, list } from "../base/words.ts";
import { withBases } from "../crew/extend/collection.ts";
import { originalPath } from "../crew/extend/origin.ts";
import { redact } from "../secrets/credentials.ts";
import type { Collection } from "../skill/collection.ts";
import { pagesOf } from "../skill/pages.ts";
import type { Finding, Severity } from "./finding.ts";
import { promptCheck } from "./plugin/prompts.ts";
import { relocate } from "./relocate.ts";
import type { Context, Problem, Rule } from "./rule.ts";
import { createSuppressions } from "./suppression.ts";

export interface Settings {
  cwd: string;
  agents: readonly Agent[];
  strict: boolean;
  rules: readonly Rule[];
  ruleIds: Context["ruleIds"];
  /** Severities that overrule the rules' own, by rule id. */
  severities: Readonly<Record<string, Severity | "off">>;
  /** Whether the user has switched a rule off for a file. */
  isIgnored(path: string, rule: string): boolean;
}

/** A finding, with what fixes, baselines and reporters need of its source. */
export interface Result {
  finding: Finding;
  file: SourceFile;
  fix: Edit | undefined;
}

/** Runs every active rule. Results are sorted by file and position. */
export function runRules(given: Collection, settings: Settings): Result[] {
  const collection = withBases(given);
  const shown = new Map<string, string>();
  const show = (path: string): string => {
    if (!shown.has(path)) shown.set(path, relativePosix(settings.cwd, originalPath(collection, path)) || ".");
    return shown.get(path) as string;
  };
  const { rules, ruleIds, agents, strict } = settings;
  const context: Context = { collection, agents, strict, ruleIds, show };
  const isSuppressed = createSuppressions();
  const results: Result[] = [];

  const active = rules.flatMap((rule) => {
    const severity =
      settings.severities[rule.id] ?? ((settings.strict && rule.strictSeverity) || rule.severity);
    return severity === "off" ? [] : [{ ...rule, severity }];
  });
  const record = (rule: ActiveRule, found: Problem, foundIn: SourceFile): void => {
    const { id, severity: usual } = found.reportAs ?? rule;
    const severity = settings.severities[id] ?? usual;
    const moved = severity !== "off" && relocate(collection, found, foundIn, severity);
    if (!moved) return;
    const { problem, file } = moved;
    const finding = toFinding({ id, severity }, problem, file, context);
    if (settings.isIgnored(file.path, id) || isSuppressed(file, finding)) return;
    results.push({ finding, file, fix: problem.fix });
  };
  const runner = <Subject>(hook: (rule: Rule) => Check<Subject> | undefined) => {
    const checks = active.flatMap((rule) => {
      const check = hook(rule);
      return check ? [{ rule, check }] : [];
    });
    return (subject: Subject, file: SourceFile): void => {
      for (const { rule, check } of checks) {
        for (const problem of check(subject, context)) record(rule, problem, problem.file ?? file);
      }
    };
  };
  const checkSkill = runner((rule) => rule.skill);
  const checkFile = runner((rule) => rule.file);
  const checkPage = runner((rule) => rule.page);

  const seen = new Set<string>();
  for (const skill of collection.skills) {
    if (!skill.file.fault) checkSkill(skill, skill.file);
    const pages = pagesOf(skill, collection.disk);
    for (const page of pages) {
      const { file } = page.document;
      if (seen.has(file.path)) continue;
      seen.add(file.path);
      checkFile(file, file);
      if (!file.fault) checkPage(page, file);
    }
    // A skill's own pages may outweigh its SKILL.md many times, and other skills seldom lead to them.
    for (const { document } of pages) {
      if (isInside(skill.dir, document.file.path)) collection.disk.forget(document.file.path);
    }
  }
  const checkPrompt = runner((rule) => promptCheck(rule, seen));
  const checkMarketplace = runner((rule) => rule.marketplace);
  for (const marketplace of collection.marketplaces) checkMarketplace(marketplace, marketplace.json.file);
  for (const { commands, subagents } of collection.plugins) {
    for (const prompt of [...commands, ...subagents]) {
      if (!prompt.file.fault) checkPrompt(prompt, prompt.file);
    }
  }
  for (const rule of active) {
    for (const plugin of collection.plugins) {
      for (const problem of rule.plugin?.(plugin, context) ?? []) record(rule, problem, problem.file);
    }
    for (const problem of rule.collection?.(context) ?? []) record(rule, problem, problem.file);
  }
  return results.sort(
    ({ finding: a }, { finding: b }) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column,
  );
}

type ActiveRule = Rule & { severity: Severity };
type Check<Subject> = (subject: Subject, context: Context) => Iterable<Problem>;

export function toFinding(
  rule: Pick<ActiveRule, "id" | "severity">,
  problem: Problem,
  file: SourceFile,
  context: Pick<Context, "agents" | "show">,
): Finding {
  const { span, quirks = [], agents = context.agents, trace, steps, fix } = problem;
  const start = span ? file.position(span.start) : { line: 1, column: 1 };
  const end = span ? file.position(span.end) : start;
  const dropping = agents.filter(({ loading }) => quirks.some((quirk) => loading.drops.includes(quirk)));
  const verb = dropping.length === 1 ? "drops" : "drop";
  const consequence =
    dropping.length > 0 ? ` ${list(dropping.map(({ name }) => name))} ${verb} the skill.` : "";
  return {
    rule: rule.id,
    severity: rule.severity,
    file: context.show(file.path),
    line: start.line,
    column: start.column,
    endLine: end.line,
    endColumn: end.column,
    // Messages quote the user's text, and end up in public CI logs.
    message: redact(problem.message) + consequence,
    help: redact(problem.help),
    ...(dropping.length > 0 && { droppedBy: dropping.map(({ id }) => id) }),
    ...(trace && { trace, steps }),
    ...(fix && { fixable: true }),
  };
}
