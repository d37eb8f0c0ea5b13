import { formatNumber, list } from "../../../base/words.ts";
import { estimateTokens } from "../../../skill/tokens.ts";
import { withBody } from "../../example.ts";
import { defineRule } from "../../rule.ts";

const [MAX_LINES, MAX_TOKENS] = [500, 5000];

export const rule = defineRule({
  id: "size/long-body",
  severity: "info",
  summary: `A SKILL.md is over the ${MAX_LINES} lines or ${formatNumber(MAX_TOKENS)} tokens that the specification advises.`,
  reason:
    "The whole file enters the context each time the skill is used, while reference files are read only when needed. Tokens are estimated as a quarter of each character, and four fifths of each Chinese, Japanese or Korean one.",
  *skill({ file, document }) {
    // No character counts for a whole token.
    const tokens = file.text.length > MAX_TOKENS ? estimateTokens(document.body) : 0;
    const lines = hasMoreLines(file.text, MAX_LINES) ? file.lineCount : 0;
    const excesses = [
      ...(lines > MAX_LINES ? [`${formatNumber(lines)} lines (advised: ${MAX_LINES})`] : []),
      ...(tokens > MAX_TOKENS
        ? [`about ${formatNumber(tokens)} tokens (advised: ${formatNumber(MAX_TOKENS)})`]
        : []),
    ];
    if (excesses.length === 0) return;
    yield {
      message: `The skill has ${list(excesses)}.`,
      help: "Move detail to files in `references/`, and say when to open each.",
    };
  },
  examples: () => [
    {
      title: "Many lines",
      files: withBody("- Check one aisle.\n".repeat(500)),
      findings: ["sort/SKILL.md:1"],
    },
    {
      title: "7,000 Chinese characters",
      files: withBody("按货架整理清单".repeat(1000)),
      findings: ["sort/SKILL.md:1"],
    },
    { title: "7,000 Latin characters", files: withBody("Sorted ".repeat(1000)), findings: [] },
  ],
});

/** Spares most files the index of lines that `lineCount` builds and keeps. */
function hasMoreLines(text: string, limit: number): boolean {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0 && lines <= limit; at = text.indexOf("\n", at + 1)) lines++;
  return lines > limit;
}
