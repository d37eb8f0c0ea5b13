import { CrewLoopError } from "../base/errors.ts";
import { describeType } from "../base/schema.ts";
import { code, list } from "../base/words.ts";
import { isRemarkPlugin, type RemarkPlugin, remarkRules } from "./remark-rules.ts";
import { type Context, HOOKS, type Problem, type Rule, ruleFailure } from "./rule.ts";
import { isBuiltInGroup } from "./rule-ids.ts";

/** A rule, a remark plugin with or without options, or a preset that lists any of these. */
export type RulePlugin = Rule | RemarkPlugin | { plugins?: readonly unknown[] };

type Hook = (...args: unknown[]) => unknown;

const LEVELS: readonly unknown[] = ["error", "warning", "info", "off"];
const SEE_DOCS = "See docs/custom-rules.md in CrewLoop.";

/** The rules of the `plugins` option. Their authors may not use TypeScript, so nothing about them is assumed. */
export function customRules(plugins: readonly RulePlugin[] = []): Rule[] {
  if (!Array.isArray(plugins))
    throw new CrewLoopError("The `plugins` option is not a list.", "Write `plugins: [rule]`.");
  const entries = plugins.flatMap(flatten);
  const own = [...new Set(entries.filter((entry) => !isRemarkPlugin(entry)))].map(checkRule);
  const rules = [...own.map(guarded), ...remarkRules(entries.filter(isRemarkPlugin))];
  const repeated = rules.find(({ id }, index) => rules.findIndex((other) => other.id === id) < index);
  if (repeated) throw new CrewLoopError(`Two rules have the id ${code(repeated.id)}.`, "Rename one of them.");
  return rules;
}

function flatten(entry: unknown): unknown[] {
  const { plugins } = Object(entry);
  return Array.isArray(plugins) ? plugins.flatMap(flatten) : [entry];
}

function checkRule(entry: unknown): Rule {
  const rule: Rule = Object(entry);
  if (typeof rule.id !== "string") {
    throw new CrewLoopError(
      `A plugin is ${describeType(entry)} with no \`id\`, but must be a rule, a remark plugin or a preset.`,
      `Import the plugin, and pass what it exports. ${SEE_DOCS}`,
    );
  }
  const expect = (isValid: boolean, needs: string): void => {
    if (!isValid) throw new CrewLoopError(`The rule ${code(rule.id)} needs ${needs}.`, SEE_DOCS);
  };
  expect(/^[^\s,/]+\/[^\s,]+$/.test(rule.id), "an id of the form `group/name`");
  expect(!isBuiltInGroup(rule.id), "a group that CrewLoop does not use, such as your team's name");
  expect(
    LEVELS.includes(rule.severity) && LEVELS.includes(rule.strictSeverity ?? "off"),
    "a severity of `error`, `warning`, `info` or `off`",
  );
  expect(
    HOOKS.some((name) => rule[name]),
    `a check named ${list(HOOKS.map(code), "or")}`,
  );
  return rule;
}

/** The same rule, but a failure says which rule it was and what it was checking. */
function guarded(rule: Rule): Rule {
  const hooks = HOOKS.filter((name) => rule[name]).map((name) => {
    const needsFile = name === "plugin" || name === "collection";
    const hook: Hook = (...args) => {
      try {
        return problemsIn((rule[name] as Hook)(...args), needsFile);
      } catch (cause) {
        const subject = Object(args[0]);
        const path = (subject.document?.file ?? subject.json?.file ?? subject).path ?? subject.root;
        throw ruleFailure(`The rule ${code(rule.id)}`, path && (args.at(-1) as Context).show(path), cause);
      }
    };
    return [name, hook];
  });
  return { ...rule, ...Object.fromEntries(hooks) };
}

function problemsIn(result: unknown, needsFile: boolean): Problem[] {
  if (result instanceof Promise || Symbol.asyncIterator in Object(result)) {
    // Its own failure, later, would end the process.
    Promise.resolve(result).catch(() => {});
    throw "It is async, but a rule must be synchronous.";
  }
  if (result && !(Symbol.iterator in Object(result))) throw "It must yield problems, or return a list.";
  const problems = [...((result || []) as Iterable<Problem>)];
  for (const problem of problems) {
    const { message, help, file, span, fix, reportAs } = Object(problem);
    if (typeof message !== "string" || typeof help !== "string")
      throw "A problem needs a `message` and a `help`, both text.";
    if ((needsFile || file) && typeof file?.position !== "function")
      throw "A problem needs a `file`, such as `skill.file`.";
    if (reportAs && !(typeof reportAs.id === "string" && LEVELS.includes(reportAs.severity)))
      throw "`reportAs` needs an `id` and a `severity`.";
    if ([span, fix].some((part) => part && !isSpan(part)) || (fix && typeof fix.text !== "string"))
      throw "A `span` needs the offsets `start` and `end`, in that order. A `fix` needs those and `text`.";
  }
  return problems;
}

function isSpan({ start, end }: { start: number; end: number }): boolean {
  return Number.isInteger(start) && Number.isInteger(end) && start >= 0 && end >= start;
}
