import { LIMITS } from "../../../base/limits.ts";
import { withBody } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "markdown/too-deep",
  severity: "error",
  summary: "The Markdown nests too deeply, or is too dense with markup, to be parsed.",
  reason:
    "Parsers take minutes over such text, or crash. Its markup is read as plain text instead, so a catalogue shows it unformatted. The rest of the file is checked as usual, and code never counts. The limits are far above anything written by hand.",
  *page({ document: { excess } }) {
    if (!excess) return;
    yield {
      span: { start: excess.offset, end: excess.offset + 1 },
      message: `The text ${excess.reason}, so its markup was read as plain text.`,
      help: "Simplify it, or put generated data in a code block.",
    };
  },
  examples: () => [
    {
      title: "Quotes nested past the limit",
      files: withBody(`${">".repeat(LIMITS.nesting + 1)} Milk`),
      findings: ["sort/SKILL.md:6"],
    },
    { title: "Ordinary nesting", files: withBody("> - Dairy\n>   - Milk"), findings: [] },
  ],
});
