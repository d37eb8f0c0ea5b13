import { agents } from "../../../agents/registry.ts";
import { code, list } from "../../../base/words.ts";
import { readersOf, SPEC_KEYS } from "../../../skill/fields.ts";
import { withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "spec/extra-key",
  severity: "off",
  strictSeverity: "error",
  summary: "A key is outside the specification.",
  reason: `The specification has only ${list(SPEC_KEYS.map(code))}. Its reference validator and Claude's skill upload refuse any other key.`,
  *skill({ frontmatter }) {
    for (const key of Object.keys(frontmatter.fields ?? {})) {
      if (SPEC_KEYS.includes(key)) continue;
      const readers = readersOf(key, agents);
      yield {
        span: frontmatter.locate([key]).key,
        message: `\`${key}\` is outside the Agent Skills specification.`,
        help:
          readers.length > 0
            ? `It is read by ${list(readers)}, and works only here. To keep its effect, leave it and turn this rule off.`
            : "If an agent or another tool reads it, leave it and turn this rule off. A key of your own belongs under `metadata`.",
      };
    }
  },
  examples: () => [
    {
      title: "An agent's own key",
      strict: true,
      files: withKeys("user-invocable: false"),
      findings: ["sort/SKILL.md:4"],
    },
    { title: "Only keys of the specification", strict: true, files: withKeys("license: MIT"), findings: [] },
  ],
});
