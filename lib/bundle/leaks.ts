import type { SourceFile } from "../base/source-file.ts";
import type { Skill } from "../skill/skill.ts";
import { CONFIG_FILES, findUp, loadConfig, NO_CONFIG, type ProjectConfig } from "../validate/config.ts";
import { toFinding } from "../validate/engine.ts";
import type { Finding } from "../validate/finding.ts";
import { credentialsIn, rule } from "../validate/rules/security/credential.ts";
import { createSuppressions } from "../validate/suppression.ts";

/** Finds what `security/credential` reports in a skill's files, less what its config file or a comment overrules. */
export function createLeakFinder(): (skill: Skill, files: readonly SourceFile[]) => Finding[] {
  const configs = new Map<string, ProjectConfig>();
  const configOf = ({ location, dir }: Skill): ProjectConfig => {
    const root = location?.root ?? dir;
    if (!configs.has(root)) {
      const path = findUp(root, CONFIG_FILES);
      configs.set(root, path ? loadConfig(path) : NO_CONFIG);
    }
    return configs.get(root) as ProjectConfig;
  };
  return (skill, files) => {
    const isSuppressed = createSuppressions();
    const isOverruled = (file: SourceFile, finding: Finding): boolean => {
      const { rules, isIgnored } = configOf(skill);
      return rules?.[rule.id] === "off" || isIgnored(file.path, rule.id) || isSuppressed(file, finding);
    };
    return files.flatMap((file) =>
      credentialsIn(file)
        .map((problem) =>
          toFinding({ id: rule.id, severity: "error" }, problem, file, { agents: [], show: String }),
        )
        .filter((finding) => !isOverruled(file, finding)),
    );
  };
}
