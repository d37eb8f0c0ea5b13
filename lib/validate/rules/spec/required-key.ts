import { withFrontmatter, withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "spec/required-key",
  severity: "error",
  summary: "`name` or `description` is missing or empty.",
  reason:
    "The specification requires both. An agent lists a skill by its name and chooses it by its description.",
  *skill({ frontmatter, name }) {
    if (!frontmatter.fields) return;
    for (const key of ["name", "description"] as const) {
      const value = frontmatter.fields[key];
      if (String(value ?? "").trim() !== "" || Array.isArray(value)) continue;
      yield {
        span: value === undefined ? undefined : frontmatter.locate([key]).key,
        message: `\`${key}\` is ${value === undefined ? "missing" : "empty"}.`,
        help:
          key === "name"
            ? `Write \`name: ${name}\`.`
            : "Say in `description` what the skill does and when to use it.",
        quirks: [`no-${key}`],
      };
    }
  },
  examples: () => [
    { title: "No name", files: withFrontmatter("description: Sorts a list."), findings: ["sort/SKILL.md:1"] },
    {
      title: "An empty description",
      files: withFrontmatter("name: sort", "description:"),
      findings: ["sort/SKILL.md:3"],
    },
    { title: "Both given", files: withKeys(), findings: [] },
  ],
});
