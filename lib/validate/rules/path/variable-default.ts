// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are Claude Code's variables.

import { withBody } from "../../example.ts";
import { teachesAuthoring } from "../../meant-files.ts";
import { isChosen } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

/** An empty default, or one that is only named in backticks, builds no path. */
const WITH_DEFAULT = /(?<!`)\$\{(CLAUDE_SKILL_DIR|CLAUDE_PLUGIN_ROOT):?[-=](?!\})/;

export const rule = defineRule({
  id: "path/variable-default",
  severity: "warning",
  summary: "A variable for the skill's or plugin's folder has a shell default, so it is never replaced.",
  reason:
    "Claude Code replaces only the exact text `${CLAUDE_SKILL_DIR}` or `${CLAUDE_PLUGIN_ROOT}`, and sets neither in the shell. So `${CLAUDE_SKILL_DIR:-.}` is always `.`. A file that also has the exact form is not reported, nor are hooks in the frontmatter.",
  includesPrompts: true,
  *page(page, context) {
    const { file, bodyStart } = page.document;
    if (page.document !== page.skill.document || !isChosen("claude", context)) return;
    const body = file.text.slice(bodyStart);
    const match = WITH_DEFAULT.exec(body);
    if (!match) return;
    const exact = `\${${match[1]}}`;
    if (body.includes(exact) || teachesAuthoring(page)) return;
    const start = bodyStart + match.index;
    yield {
      span: { start, end: start + match[0].length },
      message: `Claude Code does not replace \`${match[1]}\` when it has a default, so the shell always uses the default.`,
      help: `Write exactly \`${exact}\`, and say in the text what other agents should use.`,
    };
  },
  examples: (): Example[] => {
    const running = (folder: string) => ({ ...withBody(`Run \`sh "${folder}/a.sh"\`.`), "sort/a.sh": "" });
    return [
      { title: "A default", files: running("${CLAUDE_SKILL_DIR:-.}"), findings: ["sort/SKILL.md:6"] },
      { title: "The exact form", files: running("${CLAUDE_SKILL_DIR}"), findings: [] },
    ];
  },
});
