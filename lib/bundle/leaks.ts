import { dirname } from "node:path";
import type { SourceFile, Span } from "../base/source-file.ts";
import { originalPath, originOf, type SourceLocation, textOrigin } from "../crew/extend/origin.ts";
import type { Collection } from "../skill/collection.ts";
import type { Skill } from "../skill/skill.ts";
import { CONFIG_FILES, findUp, loadConfig, NO_CONFIG, type ProjectConfig } from "../validate/config.ts";
import { toFinding } from "../validate/engine.ts";
import type { Finding } from "../validate/finding.ts";
import { credentialsIn, rule } from "../validate/rules/security/credential.ts";
import { createSuppressions } from "../validate/suppression.ts";

/** Finds what `security/credential` reports in a skill's files, less what its config file or a comment overrules. */
export function createLeakFinder(
  collection: Collection,
): (skill: Skill, files: readonly SourceFile[]) => Finding[] {
  const configs = new Map<string, ProjectConfig>();
  const configAt = (folder: string): ProjectConfig => {
    if (!configs.has(folder)) {
      const path = findUp(folder, CONFIG_FILES);
      configs.set(folder, path ? loadConfig(path) : NO_CONFIG);
    }
    return configs.get(folder) as ProjectConfig;
  };
  const isOff = (folder: string, path: string): boolean => {
    const { rules, isIgnored } = configAt(folder);
    return rules?.[rule.id] === "off" || isIgnored(path, rule.id);
  };
  return ({ location, dir }, files) => {
    const isSuppressed = createSuppressions();
    const root = originalPath(collection, location?.root ?? dir);
    return files.flatMap((file) =>
      credentialsIn(file).flatMap((problem) => {
        const findingAt = ({ file, span }: SourceLocation): Finding =>
          toFinding({ id: rule.id, severity: "error" }, { ...problem, span }, file, {
            agents: [],
            show: String,
          });
        const here = { file, span: problem.span };
        const written = whereWritten(collection, file, problem.span);
        const { path } = (written ?? here).file;
        const isOverruled =
          isOff(root, path) || (written && isOff(dirname(path), path)) || isSuppressed(file, findingAt(here));
        return isOverruled ? [] : findingAt(written ?? here);
      }),
    );
  };
}

/** A combined crew is a temporary copy. This gives the team's or the base's file that the text came from. */
function whereWritten(
  collection: Collection,
  file: SourceFile,
  span: Span | undefined,
): SourceLocation | undefined {
  const origin = originOf(collection, file.path);
  if (!origin?.entry) return undefined;
  const asSource = { ...origin, entry: { ...origin.entry, isOwn: true } };
  return textOrigin(asSource, file, span);
}
