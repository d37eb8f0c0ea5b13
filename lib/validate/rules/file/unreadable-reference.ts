import { basename } from "node:path";
import { hasSkillName } from "../../../skill/discover.ts";
import { withBody } from "../../example.ts";
import { describeFault } from "../../read-fault.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "file/unreadable-reference",
  severity: "warning",
  summary: "A Markdown file that a skill refers to is not UTF-8, is too large, or cannot be opened.",
  reason:
    "The skill still loads, but the agent cannot read that file as it was meant, and nothing in it is checked.",
  *file(file) {
    if (file.fault && !hasSkillName(basename(file.path))) yield describeFault(file, file.fault);
  },
  examples: () => [
    {
      title: "A reference saved as Latin-1",
      files: {
        ...withBody("Read [the aisles](aisles.md)."),
        "sort/aisles.md": Buffer.from("# Crèmerie\n", "latin1"),
      },
      findings: ["sort/aisles.md:1"],
    },
    {
      title: "The same file as UTF-8",
      files: { ...withBody("Read [the aisles](aisles.md)."), "sort/aisles.md": "# Crèmerie\n" },
      findings: [],
    },
  ],
});
