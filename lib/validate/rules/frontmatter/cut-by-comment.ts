import { truncate } from "../../../base/words.ts";
import { quoteYaml } from "../../../base/yaml.ts";
import { isTextField } from "../../../skill/fields.ts";
import { withFrontmatter, withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";

/** In these, a `#` is far more often a word than a comment. */
const PROSE_KEYS = ["description", "compatibility", "when_to_use"];

export const rule = defineRule({
  id: "frontmatter/cut-by-comment",
  severity: "warning",
  summary: "A ` #` cuts a value short.",
  reason:
    "YAML reads a space and a `#` as the start of a comment, so every agent silently loses the rest of the line. A comment that is clearly intended, such as `# note` after a full stop, is allowed.",
  includesPrompts: true,
  *skill({ frontmatter, file }) {
    if (!/[ \t]#/.test(file.text.slice(frontmatter.span.start, frontmatter.span.end))) return;
    for (const key of Object.keys(frontmatter.fields ?? {}).filter(isTextField)) {
      const { value, plain } = frontmatter.locate([key]);
      const [rest, gap = "", comment = ""] =
        /^([ \t]*)(#.*)/.exec(file.text.slice(value.end, frontmatter.span.end)) ?? [];
      if (!plain || rest === undefined) continue;
      const kept = file.text.slice(value.start, value.end);
      const isWord = /^#\S/.test(comment);
      if (!isWord && (!PROSE_KEYS.includes(key) || gap.length > 1 || /[.!?。]$|^$/.test(kept))) continue;
      const whole = { start: value.start, end: value.end + rest.trimEnd().length };
      const loaded =
        kept === "" ? "Nothing loads." : `What loads is only "${truncate(kept.replace(/\s+/g, " "), 200)}".`;
      // Quoting a real comment would put it before the model, so only the clearest case is repaired.
      const isClear = isWord && (PROSE_KEYS.includes(key) || kept === "");
      yield {
        span: { start: value.end + gap.length, end: whole.end },
        message: `YAML reads \` #\` as a comment, which cuts \`${key}\` short. ${loaded}`,
        help: "Put the whole value in double quotes, or move the comment to a line of its own.",
        fix: isClear ? { ...whole, text: quoteYaml(file.text.slice(whole.start, whole.end)) } : undefined,
      };
    }
  },
  examples: () => [
    {
      title: "A channel name",
      files: withFrontmatter("name: sort", "description: Posts the list to the #groceries channel."),
      findings: ["sort/SKILL.md:3"],
      fixed: withFrontmatter("name: sort", 'description: "Posts the list to the #groceries channel."'),
    },
    {
      title: "A number sign",
      files: withFrontmatter("name: sort", "description: Counts the # of items."),
      findings: ["sort/SKILL.md:3"],
    },
    { title: "A real comment", files: withKeys("license: MIT # as the shop asks"), findings: [] },
    {
      title: "No space before it",
      files: withFrontmatter("name: sort", "description: Sorts C# lists."),
      findings: [],
    },
  ],
});
