import { isDroppedBy } from "../../../agents/agent.ts";
import { skillText } from "../../example.ts";
import { readersOf } from "../../readers.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "portability/nested",
  severity: "warning",
  summary:
    "A skill sits in a group folder, inside the skills folder of an agent that looks only one level down.",
  reason: "Such an agent never finds the skill, and says nothing.",
  *skill({ dir, location }, { agents }) {
    const place = location && readersOf(dir, agents);
    if (!place || place.route.length < 2 || !isDroppedBy(place.readers, "nested")) return;
    yield {
      message: `The skill is nested, at \`skills/${place.route.join("/")}\`.`,
      help: `Move it to \`skills/${place.route.at(-1)}\`.`,
      quirks: ["nested"],
      agents: place.readers,
    };
  },
  examples: (): Example[] => [
    {
      title: "A group in Claude Code's folder",
      files: { ".claude/skills/food/sort/SKILL.md": skillText("sort") },
      findings: [".claude/skills/food/sort/SKILL.md:1"],
    },
    {
      title: "A group in Codex's folder",
      files: { ".codex/skills/food/sort/SKILL.md": skillText("sort") },
      findings: [],
    },
  ],
});
