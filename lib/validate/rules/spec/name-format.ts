import { basename } from "node:path";
import type { Quirk } from "../../../agents/agent.ts";
import { list } from "../../../base/words.ts";
import { toSkillName } from "../../../skill/name.ts";
import { skillText } from "../../example.ts";
import { defineRule, type Example } from "../../rule.ts";

const NAME_CHECKS: { label: string; test(name: string): boolean; quirk?: Quirk }[] = [
  { label: "capitals", test: (name) => name !== name.toLowerCase(), quirk: "uppercase-name" },
  { label: "spaces", test: (name) => /\s/.test(name), quirk: "space-in-name" },
  { label: "a colon", test: (name) => name.includes(":"), quirk: "colon-in-name" },
  { label: "a hyphen at one end", test: (name) => /^-|-$/.test(name) },
  { label: "two hyphens in a row", test: (name) => name.includes("--") },
];

export const rule = defineRule({
  id: "spec/name-format",
  severity: "error",
  summary: "`name` has characters other than lowercase letters, digits and single hyphens.",
  reason:
    "The name becomes a folder, a command and an id. Letters of any script are allowed, as in the specification's reference validator.",
  *skill({ frontmatter, fields: { name }, dir, location }, { collection }) {
    if (!name?.trim() || !frontmatter.violations.some(({ keyword }) => keyword === "pattern")) return;
    const flaws = NAME_CHECKS.filter(({ test }) => test(name));
    // The name must match the folder too, so a valid folder name is the one to suggest.
    const folder = basename(dir);
    const suggestion =
      location && toSkillName(folder) === folder && !collection.disk.list(dir).has(".git")
        ? folder
        : toSkillName(name);
    yield {
      span: frontmatter.locate(["name"]).value,
      message: `The name \`${name}\` has ${list(flaws.map(({ label }) => label)) || "a character that is not a letter, digit or hyphen"}.`,
      help: `Use lowercase letters, digits and single hyphens${suggestion ? `, as in \`${suggestion}\`` : ""}.`,
      quirks: flaws.flatMap(({ quirk }) => quirk ?? []),
    };
  },
  examples: (): Example[] => [
    {
      title: "A title as a name",
      files: { "Sort List/SKILL.md": skillText("Sort List") },
      findings: ["Sort List/SKILL.md:2"],
    },
    {
      title: "An underscore",
      files: { "sort_list/SKILL.md": skillText("sort_list") },
      findings: ["sort_list/SKILL.md:2"],
    },
    { title: "Other scripts", files: { "整理-liste-é/SKILL.md": skillText("整理-liste-é") }, findings: [] },
  ],
});
