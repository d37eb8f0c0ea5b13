import { basename, dirname, join } from "node:path";
import { relativePosix } from "../../../base/paths.ts";
import { SKILL_FILE, skillOwning } from "../../../skill/discover.ts";
import type { Disk } from "../../../skill/disk.ts";
import { skillText } from "../../example.ts";
import { defineRule } from "../../rule.ts";

export const rule = defineRule({
  id: "frontmatter/missing",
  severity: "error",
  summary: "A SKILL.md has no frontmatter.",
  reason:
    "The name and description are all that an agent sees when it chooses a skill. A SKILL.md inside another skill, which reads it as one of its pages, needs none.",
  *skill({ frontmatter, name, dir, location }, { collection }) {
    if (frontmatter.fault?.kind !== "missing" || (location && isPageOfSkill(dir, collection.disk))) return;
    yield {
      message: "The file has no frontmatter.",
      help: `Start it with a \`---\` line, \`name: ${name}\`, a \`description:\` and another \`---\` line.`,
      quirks: ["no-frontmatter"],
    };
  },
  examples: () => [
    {
      title: "Only a body",
      files: { "sort/SKILL.md": "# Sort\n\nGroup the items.\n" },
      findings: ["sort/SKILL.md:1"],
    },
    { title: "Frontmatter first", files: { "sort/SKILL.md": skillText("sort") }, findings: [] },
  ],
});

function isPageOfSkill(dir: string, disk: Disk): boolean {
  const owner = skillOwning(dir, disk);
  // A SKILL.md at the top of a repository may be an index of real skills.
  if (!owner || basename(dirname(dir)) === "skills" || disk.list(owner.folder).has(".git")) return false;
  const { text } = disk.read(join(owner.folder, owner.name));
  return text.includes(relativePosix(owner.folder, join(dir, SKILL_FILE)));
}
