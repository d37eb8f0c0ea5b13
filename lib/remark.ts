import { basename, resolve } from "node:path";
import { isCrewLoopError } from "./base/errors.ts";
import { decodeSource } from "./base/source-file.ts";
import { hasSkillName, SKILL_FILE } from "./skill/discover.ts";
import { readFrontmatter } from "./skill/frontmatter.ts";
import type { Finding } from "./validate/finding.ts";
import { type ValidateOptions, validateUnsaved } from "./validate/validate.ts";

export type Options = Pick<
  ValidateOptions,
  "strict" | "agents" | "rules" | "plugins" | "config" | "baseline"
>;

/** The part of a VFile that is used here, so that these types need no other package. */
interface File {
  cwd: string;
  path?: string;
  value: string | Uint8Array;
  message(reason: string, options: object): { fatal?: boolean | null; note?: string };
}

const FATAL = { error: true, warning: false, info: undefined };

/** A remark plugin that reports the findings in a SKILL.md as file messages. It leaves the tree as it is. */
export default function remarkCrewLoop(
  options?: Readonly<Options> | null,
): (tree: unknown, file: File) => undefined {
  return (_, file) => {
    const report = (reason: string, note: string, fatal: boolean | undefined, details: object): void => {
      Object.assign(file.message(reason, { source: "crewloop", ...details }), { fatal, note });
    };
    try {
      for (const { rule, severity, message, help, line, column, endLine, endColumn } of findingsIn(
        file,
        options,
      )) {
        const place = { start: { line, column }, end: { line: endLine, column: endColumn } };
        report(message, help, FATAL[severity], { ruleId: rule, place });
      }
    } catch (error) {
      if (!isCrewLoopError(error)) throw error;
      report(error.message, error.help, true, { ruleId: "cannot-run" });
    }
  };
}

function findingsIn({ cwd, path, value }: File, options?: Options | null): Finding[] {
  if (path && !hasSkillName(basename(path))) return [];
  // The bytes, since a VFile's own decoding hides a byte-order mark and invalid UTF-8.
  const source = decodeSource(resolve(cwd, path ?? SKILL_FILE), Buffer.from(value ?? ""));
  if (basename(path ?? "") !== SKILL_FILE) {
    // Text with no path, or a `skill.md`, may be any page. Its frontmatter decides.
    const { start, end } = readFrontmatter(source).span;
    if (!/^(?:name|description) *:/m.test(source.text.slice(start, end))) return [];
  }
  return validateUnsaved(source, Boolean(path), { ...options, cwd });
}
