import { truncate } from "../../../base/words.ts";
import { skillText, withFrontmatter } from "../../example.ts";
import { defineRule } from "../../rule.ts";

const help = "Write `name: …` and `description: …` between two lines that contain only `---`.";

export const rule = defineRule({
  id: "frontmatter/not-yaml",
  severity: "error",
  summary: "The frontmatter is not a YAML mapping.",
  reason:
    "Some site generators take TOML after `+++` or run the code after `---js`. Agents take only YAML keys and values. CrewLoop never evaluates such a block.",
  *skill({ frontmatter: { fault } }) {
    if (fault?.kind === "not-yaml") {
      yield {
        message: `Frontmatter must be YAML after a plain \`---\`, but this opens with \`${truncate(fault.opener, 30)}\`.`,
        help,
      };
    } else if (fault?.kind === "not-a-mapping") {
      yield { message: "Frontmatter must be YAML keys and values, but this has no keys.", help };
    }
  },
  examples: () => [
    {
      title: "A script",
      files: { "sort/SKILL.md": '---js\n{ name: "sort", description: "Sorts a list." }\n---\n' },
      findings: ["sort/SKILL.md:1"],
    },
    { title: "Bare text", files: withFrontmatter("Sorts a list."), findings: ["sort/SKILL.md:1"] },
    { title: "YAML", files: { "sort/SKILL.md": skillText("sort") }, findings: [] },
  ],
});
