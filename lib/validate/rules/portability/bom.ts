import { isDroppedBy } from "../../../agents/agent.ts";
import { BOM } from "../../../base/source-file.ts";
import { skillText } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "portability/bom",
  severity: "warning",
  summary: "A SKILL.md starts with a byte-order mark.",
  reason:
    "Some Windows editors add this invisible mark. An agent that expects `---` as the first bytes then finds no frontmatter.",
  *skill({ file }, { agents }) {
    if (file.start === 0 || !isDroppedBy(agents, "bom")) return;
    yield {
      message: "The file starts with a UTF-8 byte-order mark.",
      help: "Save it as UTF-8 without the mark.",
      quirks: ["bom"],
      fix: { start: 0, end: file.start, text: "" },
    };
  },
  examples: () => [
    {
      title: "Saved with the mark",
      files: { "sort/SKILL.md": BOM + skillText("sort") },
      findings: ["sort/SKILL.md:1"],
      fixed: { "sort/SKILL.md": skillText("sort") },
    },
    {
      title: "For an agent that does not mind",
      agents: ["claude"],
      files: { "sort/SKILL.md": BOM + skillText("sort") },
      findings: [],
    },
  ],
});
