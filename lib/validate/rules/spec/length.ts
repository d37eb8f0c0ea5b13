import type { Quirk } from "../../../agents/agent.ts";
import { codePoints, count } from "../../../base/words.ts";
import { FIELDS } from "../../../skill/fields.ts";
import { describeCuts } from "../../description-cuts.ts";
import { withFrontmatter, withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";

const QUIRKS: Record<string, Quirk[]> = { name: ["long-name"], description: ["long-description"] };

export const rule = defineRule({
  id: "spec/length",
  severity: "error",
  summary: "`name`, `description` or `compatibility` is outside the length that the specification allows.",
  reason:
    "The limits are 64, 1,024 and 500 characters, and `compatibility` may not be empty. Characters are Unicode code points, not bytes, so the limit is the same in every language.",
  *skill({ frontmatter, fields }, { agents }) {
    for (const { keyword, path } of frontmatter.violations) {
      const [key = ""] = path;
      if (keyword === "maxLength") {
        const [length, limit] = [codePoints(String(fields[key])), FIELDS.get(key)?.maxLength ?? 0];
        const cuts = key === "description" ? describeCuts(length, agents) : undefined;
        yield {
          span: frontmatter.locate(path).key,
          message: `\`${key}\` has ${length} characters, over the limit of ${limit}.${cuts ? ` ${cuts}` : ""}`,
          help: `Shorten it by ${count(length - limit, "character")}.`,
          quirks: QUIRKS[key],
        };
      } else if (keyword === "minLength" && key === "compatibility") {
        yield {
          span: frontmatter.locate(path).key,
          message: "`compatibility` is empty.",
          help: "Fill it in, or remove it.",
        };
      }
    }
  },
  examples: () => [
    {
      title: "Too long by one",
      files: withKeys(`compatibility: ${"x".repeat(501)}`),
      findings: ["sort/SKILL.md:4"],
    },
    {
      title: "Three bytes to a character",
      files: withFrontmatter("name: sort", `description: ${"按货架整理。".repeat(100)}`),
      findings: [],
    },
  ],
});
