import { AGENT_IDS } from "../../../agents/agent.ts";
import { codePoints } from "../../../base/words.ts";
import { describeCuts } from "../../description-cuts.ts";
import { withFrontmatter } from "../../example.ts";
import { defineRule } from "../../rule.ts";

const LONG = withFrontmatter(
  "name: sort",
  `description: ${"Sorts a list by aisle. ".repeat(12)}Use it for groceries.`,
);

export const rule = defineRule({
  id: "portability/description-cut",
  severity: "warning",
  summary: "An agent that you named shows the model only the start of a valid description.",
  reason:
    "Triggers usually come last in a description, and those after the limit never reach the model. The skill is valid and still loads, so this is reported only for agents named with `--agent` or in the config file.",
  *skill({ description, frontmatter }, { agents }) {
    if (agents.length === AGENT_IDS.length) return;
    if (
      frontmatter.violations.some(({ keyword, path }) => keyword === "maxLength" && path[0] === "description")
    )
      return;
    const length = codePoints(description);
    const cuts = describeCuts(length, agents);
    if (!cuts) return;
    yield {
      span: frontmatter.locate(["description"]).key,
      message: `The description has ${length} characters. ${cuts}`,
      help: "Say first when to use the skill, or shorten it.",
    };
  },
  examples: () => [
    { title: "The trigger comes last", agents: ["kimi"], files: LONG, findings: ["sort/SKILL.md:3"] },
    { title: "For an agent that shows it all", agents: ["pi"], files: LONG, findings: [] },
  ],
});
