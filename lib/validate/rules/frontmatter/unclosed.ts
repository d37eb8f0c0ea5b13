import { LIMITS } from "../../../base/limits.ts";
import { codePointName, formatNumber, truncate } from "../../../base/words.ts";
import { skillText } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "frontmatter/unclosed",
  severity: "error",
  summary: "The frontmatter has no closing `---`.",
  reason:
    "Without it nothing marks where the keys end and the instructions begin. A line that only starts with `---`, such as `----`, ends the frontmatter for some agents, while others continue to the next `---` line.",
  includesPrompts: true,
  *skill({ file, frontmatter: { fault, inexactCloser } }) {
    if (inexactCloser) {
      const line = file.text.slice(inexactCloser.start, inexactCloser.end);
      const [space] = /[^\S \t]/.exec(line) ?? [];
      const found = space ? `has a special space (${codePointName(space)})` : `is \`${truncate(line, 30)}\``;
      yield {
        span: inexactCloser,
        message: `The line that closes the frontmatter ${found}, but must be exactly \`---\`.`,
        help: "Leave only `---` on this line.",
        fix: /^-+\s*$/.test(line) ? { ...inexactCloser, text: "---" } : undefined,
      };
    } else if (fault?.kind === "too-long") {
      const [length, blanks] = [LIMITS.yamlLength, LIMITS.yamlBlanks].map(formatNumber);
      yield {
        message: `The frontmatter is not closed within the limit of ${length} characters, or of ${blanks} blank ones in a row.`,
        help: "Add a line with only `---` after the last key, and move long text below it.",
      };
    } else if (fault?.kind === "unclosed") {
      yield {
        message: "The frontmatter that opens here is never closed.",
        help: "Add a line with only `---` after the last key.",
      };
    } else if (fault?.kind === "carriage-returns") {
      yield {
        message: "The lines end in a bare carriage return, so the frontmatter has no closing line.",
        help: "Save the file with LF or CRLF line ends.",
      };
    }
  },
  examples: () => [
    {
      title: "No closing line",
      files: { "sort/SKILL.md": "---\nname: sort\ndescription: Sorts a list.\n\n# Sort\n" },
      findings: ["sort/SKILL.md:1"],
    },
    {
      title: "A dash too many",
      files: { "sort/SKILL.md": "---\nname: sort\ndescription: Sorts a list.\n----\n\n# Sort\n\n---\n" },
      findings: ["sort/SKILL.md:4"],
      fixed: { "sort/SKILL.md": "---\nname: sort\ndescription: Sorts a list.\n---\n\n# Sort\n\n---\n" },
    },
    { title: "Closed", files: { "sort/SKILL.md": skillText("sort") }, findings: [] },
  ],
});
