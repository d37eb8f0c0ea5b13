import { skillText } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "frontmatter/misplaced",
  severity: "error",
  summary: "The frontmatter is not at the start of the file.",
  reason:
    "Frontmatter counts only when `---` is the very first line. Even a blank line or a comment above it turns it into body text.",
  includesPrompts: true,
  *skill({ frontmatter: { fault }, file }) {
    if (fault?.kind !== "misplaced") return;
    const end = file.text.indexOf("---", fault.offset);
    const isBlank = file.text.slice(file.start, end).trim() === "";
    yield {
      message: `Frontmatter was found on line ${file.position(end).line}, but must come first.`,
      help: isBlank
        ? "Remove the white space before `---`."
        : "Move the text above it to after its closing `---`.",
      quirks: ["misplaced-frontmatter"],
      fix: isBlank ? { start: file.start, end, text: "" } : undefined,
    };
  },
  examples: () => [
    {
      title: "A blank first line",
      files: { "sort/SKILL.md": `\n${skillText("sort")}` },
      findings: ["sort/SKILL.md:1"],
      fixed: { "sort/SKILL.md": skillText("sort") },
    },
    {
      title: "A comment first",
      files: { "sort/SKILL.md": `<!-- see the handbook -->\n${skillText("sort")}` },
      findings: ["sort/SKILL.md:1"],
    },
    {
      title: "The comment below",
      files: { "sort/SKILL.md": skillText("sort", "<!-- see the handbook -->") },
      findings: [],
    },
  ],
});
