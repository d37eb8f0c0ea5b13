import { LIMITS } from "../base/limits.ts";
import { type SchemaIssue, violations } from "../base/schema.ts";
import type { SourceFile, Span } from "../base/source-file.ts";
import type { KeyPath, YamlError, YamlLocation } from "../base/yaml.ts";
import { checkSkillFields } from "./frontmatter.generated.ts";
import { searchableTop, splitFrontmatter } from "./split.ts";
import { parseWithRepairs, type Repair } from "./yaml-repair.ts";

/** Why a file has no frontmatter that could be parsed. */
export type FrontmatterFault =
  | { kind: "missing" | "unclosed" | "too-long" | "carriage-returns" | "not-a-mapping" }
  | { kind: "misplaced"; offset: number }
  | { kind: "not-yaml"; opener: string };

export interface Frontmatter {
  fault?: FrontmatterFault;
  /** The parsed keys, read as if `repairs` had been made. Undefined when there are none to trust. */
  fields?: Readonly<Record<string, unknown>>;
  /** YAML errors other than those that `repairs` cure. */
  errors: readonly YamlError[];
  repairs: readonly Repair[];
  /** Where `fields` break the schema. */
  violations: readonly SchemaIssue[];
  /** The YAML between the two `---` lines. */
  span: Span;
  /** The line that ends the YAML, if it holds more than `---`. Agents disagree on whether that ends it. */
  inexactCloser?: Span;
  /** Where the Markdown begins. */
  bodyStart: number;
  locate(path: KeyPath): YamlLocation;
}

const OPENER = /^(?:---|\+\+\+)[^\r\n]*/;
const LOWER_BLOCK = /^[ \t]*---[ \t]*\r?\n(?:(?!---).*\r?\n){0,20}?[ \t]*(?:name|description):/m;

export function readFrontmatter(file: SourceFile): Frontmatter {
  const { start } = file;
  const top = { start, end: start };
  const without = (fault: FrontmatterFault): Frontmatter => ({
    fault,
    errors: [],
    repairs: [],
    violations: [],
    span: top,
    bodyStart: start,
    locate: () => ({ key: top, value: top, plain: false }),
  });

  const text = file.text.slice(start);
  const opener = OPENER.exec(text)?.[0];
  if (opener === undefined) {
    const lower = LOWER_BLOCK.exec(text.slice(0, LIMITS.yamlLength));
    // A block inside a code fence is an example of frontmatter, not this file's own.
    const isOwn =
      lower && !/^\s*(?:```|~~~)/m.test(text.slice(0, lower.index).replace(/^\s*(?:```|~~~).*/, ""));
    return without(isOwn ? { kind: "misplaced", offset: start + lower.index } : { kind: "missing" });
  }
  if (!/^---[ \t]*$/.test(opener)) return without({ kind: "not-yaml", opener });
  if (/^\r(?!\n)/.test(text.slice(opener.length))) return without({ kind: "carriage-returns" });
  const split = splitFrontmatter(file, parseWithRepairs);
  if (!split) return without({ kind: searchableTop(file).length < text.length ? "too-long" : "unclosed" });

  const { span, closer, bodyStart } = split;
  const { data, errors, repairs, locate } = split.data;
  const isMapping = typeof data === "object" && !Array.isArray(data);
  const fields = isMapping ? ((data ?? {}) as Record<string, unknown>) : undefined;
  return {
    fault: isMapping || data === undefined ? undefined : { kind: "not-a-mapping" },
    fields,
    errors,
    repairs,
    violations: fields ? violations(checkSkillFields, fields) : [],
    span,
    inexactCloser: /^---[ \t]*$/.test(file.text.slice(closer.start, closer.end)) ? undefined : closer,
    bodyStart,
    locate,
  };
}
