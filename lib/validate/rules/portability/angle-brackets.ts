import { withFrontmatter } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "portability/angle-brackets",
  severity: "warning",
  summary: "The description contains `<` or `>`.",
  reason:
    "Claude's skill upload refuses both characters there. Skills that are installed as folders are not affected.",
  *skill({ description, frontmatter }, { agents }) {
    if (!/[<>]/.test(description) || !agents.some(({ id }) => id === "claude")) return;
    yield {
      span: frontmatter.locate(["description"]).value,
      message: "The description contains an angle bracket, so Claude's skill upload refuses the skill.",
      help: "Say it in words, or use square brackets.",
    };
  },
  examples: () => [
    {
      title: "A placeholder",
      files: withFrontmatter("name: sort", "description: Sorts a list for <shop>."),
      findings: ["sort/SKILL.md:3"],
    },
    {
      title: "YAML's folding marker",
      files: withFrontmatter("name: sort", "description: >", "  Sorts a list."),
      findings: [],
    },
  ],
});
