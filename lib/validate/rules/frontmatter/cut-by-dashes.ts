import { isChosen } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "frontmatter/cut-by-dashes",
  severity: "warning",
  summary: "A line of the frontmatter contains `---`.",
  reason:
    "Claude Code ends the frontmatter at the first `---`, even inside a value or a comment. The rest of the value and all later keys become body text.",
  includesPrompts: true,
  *skill({ file, document, frontmatter: { fault } }, context) {
    if (fault || !isChosen("claude", context)) return;
    const head = file.text.slice(0, document.bodyStart);
    const start = head.indexOf("---", file.start + 3);
    if (start < 0 || head[start - 1] === "\n") return;
    yield {
      span: { start, end: start + 3 },
      message: "Claude Code ends the frontmatter at this `---`, and reads the rest as body text.",
      help: "Use other characters, such as `===` or `—`.",
    };
  },
  examples: (): Example[] => {
    const describing = (text: string) => ({
      "sort/SKILL.md": `---\nname: sort\ndescription: ${text}\n---\n\nSort.\n\n---\n`,
    });
    return [
      {
        title: "Three dashes",
        files: describing("Sorts a list --- by aisle."),
        findings: ["sort/SKILL.md:3"],
      },
      { title: "Two dashes", files: describing("Sorts a list -- by aisle."), findings: [] },
    ];
  },
});
