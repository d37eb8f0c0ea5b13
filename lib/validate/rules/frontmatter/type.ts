import { SPEC_KEYS } from "../../../skill/fields.ts";
import { skillText, withFrontmatter, withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { describeWrongType, wrongTypes } from "../../wrong-type.ts";

export const rule = defineRule({
  id: "frontmatter/type",
  severity: "error",
  summary: "A key of the specification has a value of the wrong type.",
  reason:
    "YAML guesses types: `2048` is a number, `true` a boolean and `[draft]` a list. An agent that wants text then rejects the value, or shows something other than what was written.",
  includesPrompts: true,
  *skill(skill) {
    for (const violation of wrongTypes(skill)) {
      const [key = "", inner] = violation.path;
      const isMetadataValue = key === "metadata" && inner !== undefined;
      if (SPEC_KEYS.includes(key) && !isMetadataValue) yield describeWrongType(skill, violation);
    }
  },
  examples: () => [
    {
      title: "A name read as a number",
      files: { "2048/SKILL.md": skillText("2048") },
      findings: ["2048/SKILL.md:2"],
      fixed: { "2048/SKILL.md": skillText('"2048"') },
    },
    {
      title: "A description as a list",
      files: withFrontmatter("name: sort", "description:", "  - Sorts a list."),
      findings: ["sort/SKILL.md:3"],
    },
    {
      title: "Tools as a list",
      files: withKeys("allowed-tools: [Read, Grep]"),
      findings: [],
      alsoFinds: ["spec/tools-list sort/SKILL.md:4"],
    },
  ],
});
