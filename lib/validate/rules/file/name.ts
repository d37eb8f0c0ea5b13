import { basename } from "node:path";
import { SKILL_FILE } from "../../../skill/discover.ts";
import { skillText } from "../../example.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "file/name",
  severity: "error",
  summary: "A skill's file is not named `SKILL.md`, in capitals.",
  reason:
    "Agents look for that exact name. The check reads the folder's listing, so it gives the same answer on a disk that ignores letter case.",
  *skill({ file, location }) {
    const name = basename(file.path);
    if (!location || name === SKILL_FILE) return;
    yield {
      message: `The file is named \`${name}\`, but must be named \`${SKILL_FILE}\`.`,
      help: `Rename it with \`git mv ${name} ${SKILL_FILE}\`, so that git sees the change on every system.`,
      quirks: ["lowercase-filename"],
    };
  },
  examples: (): Example[] => [
    {
      title: "A lowercase name",
      files: { "sort/skill.md": skillText("sort") },
      findings: ["sort/skill.md:1"],
    },
    {
      title: "A page about skills is not a skill",
      files: { "sort/SKILL.md": skillText("sort"), "docs/skill.md": "# How to write a skill\n" },
      findings: [],
    },
  ],
});
