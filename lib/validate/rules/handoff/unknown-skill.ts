import { skillText, withBody } from "../../example.ts";
import { unknownSkills } from "../../hand-offs.ts";
import { KnownNames } from "../../known-names.ts";
import { isNearPage } from "../../meant-files.ts";
import { defineRule } from "../../rule.ts";

const sibling = { "code-review/SKILL.md": skillText("code-review") };

export const rule = defineRule({
  id: "handoff/unknown-skill",
  severity: "warning",
  summary: "The text hands work to a skill that does not exist.",
  reason:
    'When a skill is renamed or removed, the prose that names it stays, and the agent skips the step or improvises it. A name counts when the text calls it a skill, hands off to it or lists it under related skills. A `/command`, a `plugin:name` or a name after a verb such as "use" counts when it looks like a typo of a real skill, or when the plugin is this one. Skills, commands, subagents and workflows beside the skill on disk exist even when they are not being validated. Examples, changelogs, design notes, and skills that are built in or said to be optional or external are not reported.',
  includesPrompts: true,
  *page(page, { collection }) {
    if (!page.skill.location) return;
    const known = KnownNames.of(collection);
    for (const handOff of unknownSkills(page, known)) {
      const { name } = handOff;
      // A large skill may call its own parts skills.
      if ([`${name}.md`, `${name}/${name}.md`].some((part) => isNearPage(part, page, collection.disk)))
        continue;
      const match = known.nearest(name);
      yield {
        span: handOff,
        message: `No skill here is named \`${name}\`.`,
        help: `${match ? `Did you mean \`${match}\`? ` : ""}Fix the name, add the skill, or say where it comes from.`,
      };
    }
  },
  examples: () => [
    {
      title: "A misspelt name, in each form",
      files: {
        ...withBody(
          "Hand off to the `code-reveiw` skill.\nRun `/code-reveiw`.\nUse **code-reveiw**.\nInvoke shop:code-reveiw.",
        ),
        ...sibling,
      },
      findings: [6, 7, 8, 9].map((line) => `sort/SKILL.md:${line}`),
    },
    {
      title: "Skills that were removed",
      files: withBody(
        "Use the deploy-app skill.\nThen hand off to `cashier`.\n\n## Related skills\n\n- **pack-bags**: for afterwards",
      ),
      findings: [6, 7, 11].map((line) => `sort/SKILL.md:${line}`),
    },
    {
      title: "A skill that exists, a command, an optional skill and an adjective",
      files: {
        ...withBody(
          "Use the `code-review` skill, then run `/add-dir`.\nUse the `price-check` skill if it is installed.\nUse the shop-specific skill.",
        ),
        ...sibling,
      },
      findings: [],
    },
  ],
});
