import { dirname, join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { claude } from "../agents/records/claude.ts";
import { relativePosix } from "../base/paths.ts";
import { collectionOfSkill } from "../skill/collection.ts";
import { toFinding } from "../validate/engine.ts";
import type { Finding } from "../validate/finding.ts";
import type { Context, Problem, Rule } from "../validate/rule.ts";
import { rule as duplicateKey } from "../validate/rules/frontmatter/duplicate-key.ts";
import { rule as misplaced } from "../validate/rules/frontmatter/misplaced.ts";
import { rule as missing } from "../validate/rules/frontmatter/missing.ts";
import { rule as notYaml } from "../validate/rules/frontmatter/not-yaml.ts";
import { rule as syntax } from "../validate/rules/frontmatter/syntax.ts";
import { rule as type } from "../validate/rules/frontmatter/type.ts";
import { rule as unclosed } from "../validate/rules/frontmatter/unclosed.ts";
import { rule as angleBrackets } from "../validate/rules/portability/angle-brackets.ts";
import { rule as reservedWord } from "../validate/rules/portability/reserved-word.ts";
import { uploadExcesses, rule as uploadSize } from "../validate/rules/portability/upload-size.ts";
import { rule as extraKey } from "../validate/rules/spec/extra-key.ts";
import { rule as length } from "../validate/rules/spec/length.ts";
import { rule as nameFolder } from "../validate/rules/spec/name-folder.ts";
import { rule as nameFormat } from "../validate/rules/spec/name-format.ts";
import { rule as requiredKey } from "../validate/rules/spec/required-key.ts";
import type { SkillBundle } from "./bundle.ts";

/** A block that cannot be read leaves an agent with no frontmatter. */
const UNREADABLE: readonly Rule[] = [unclosed, notYaml];
/** Bundling cures every other cause of a drop, and leaves the frontmatter as it is. */
const DROPS: readonly Rule[] = [
  ...UNREADABLE,
  missing,
  misplaced,
  syntax,
  duplicateKey,
  requiredKey,
  length,
  nameFormat,
  nameFolder,
];
const UPLOAD: readonly Rule[] = [...DROPS, type, extraKey, angleBrackets, reservedWord];

/** Why a skill cannot be packaged for an agent, or for any of several. A config file or comment can overrule only a leak. */
export function refusals(bundle: SkillBundle, agent: Agent | readonly Agent[]): Finding[] {
  const agents = [agent].flat();
  if (bundle.leaks?.length) return bundle.leaks.map((leak) => ({ ...leak, file: show(leak.file) }));
  if (!bundle.fault) return check(bundle, agents, DROPS).filter(({ droppedBy }) => droppedBy);
  const rule = { id: "bundle/refused", severity: "error" } as const;
  const finding = toFinding(rule, bundle.fault, bundle.skill.file, { agents, show });
  return [{ ...finding, droppedBy: agents.map(({ id }) => id) }];
}

/** Why Claude's skill upload, which holds to the specification, would not take the `.skill` file. */
export function uploadRefusals(bundle: SkillBundle): Finding[] {
  // The bundle can be larger than the skill's folder, by the files that it links to.
  const sizes = bundle.files.map(({ content }) => content.length);
  return check(bundle, [claude], [...UPLOAD, { ...uploadSize, skill: () => uploadExcesses(sizes) }]);
}

/** Findings point into the source file, which is where they can be fixed. */
function check({ skill, name }: SkillBundle, agents: readonly Agent[], rules: readonly Rule[]): Finding[] {
  const output = { ...skill, dir: join(dirname(skill.dir), name) };
  const collection = collectionOfSkill(output);
  const context: Context = { collection, agents, strict: false, ruleIds: [], show };
  const findings: Finding[] = [];
  for (const rule of rules) {
    for (const found of rule.skill?.(output, context) ?? []) {
      const problem: Problem = UNREADABLE.includes(rule) ? { ...found, quirks: ["no-frontmatter"] } : found;
      findings.push(toFinding({ id: rule.id, severity: "error" }, problem, skill.file, context));
    }
  }
  return findings;
}

function show(path: string): string {
  return relativePosix(process.cwd(), path);
}
