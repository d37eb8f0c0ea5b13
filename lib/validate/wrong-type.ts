import type { SchemaIssue } from "../base/schema.ts";
import { quoteYaml } from "../base/yaml.ts";
import { isTextField } from "../skill/fields.ts";
import type { Skill } from "../skill/skill.ts";
import type { Problem } from "./rule.ts";

/** The violations of type in a skill's keys. An empty optional key is as good as an absent one. */
export function wrongTypes({ frontmatter }: Skill): SchemaIssue[] {
  return frontmatter.violations.filter(
    ({ keyword, path }) => keyword === "type" && frontmatter.fields?.[String(path[0])] !== null,
  );
}

/** Describes a value of the wrong type, and quotes it when it is text that YAML took for something else. */
export function describeWrongType(
  { frontmatter, file }: Skill,
  { path, message, help }: SchemaIssue,
): Problem {
  const { key, value } = frontmatter.locate(path);
  const source = file.text.slice(value.start, value.end);
  const isOneLine = !/[\r\n]/.test(file.text.slice(key.start, value.end));
  const wantsText = path[0] === "metadata" ? path.length > 1 : isTextField(String(path[0]));
  if (!wantsText || !isOneLine || /^$|^["'*&!]|["']/.test(source))
    return { span: isOneLine ? value : key, message, help };
  const text = quoteYaml(source);
  return { span: value, message, help: `Put it in quotes: ${text}.`, fix: { ...value, text } };
}
