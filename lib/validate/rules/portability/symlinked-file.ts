import { isDroppedBy } from "../../../agents/agent.ts";
import { SourceFile } from "../../../base/source-file.ts";
import { skillText } from "../../example.ts";
import { readersOf } from "../../readers.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "portability/symlinked-file",
  severity: "warning",
  summary: "A SKILL.md is itself a symlink.",
  reason:
    "Every agent follows a symlinked folder, but not every agent follows a symlinked file. In the folder of an agent that does, it is allowed.",
  *skill({ location }, { agents }) {
    if (!location) return;
    for (const path of location.isSymlink ? [location.path, ...location.aliases] : location.aliases) {
      if (!isDroppedBy(readersOf(path, agents)?.readers ?? agents, "symlinked-file")) continue;
      yield {
        file: new SourceFile(path, ""),
        message: "The SKILL.md is a symlink.",
        help: "Link the skill's whole folder instead.",
        quirks: ["symlinked-file"],
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "A linked file",
      files: {
        "skills/sort/SKILL.md": skillText("sort"),
        ".agents/skills/sort/SKILL.md": { symlink: "../../../skills/sort/SKILL.md" },
      },
      findings: [".agents/skills/sort/SKILL.md:1"],
    },
    {
      title: "A linked folder",
      files: {
        "skills/sort/SKILL.md": skillText("sort"),
        ".agents/skills/sort": { symlink: "../../skills/sort" },
      },
      findings: [],
    },
  ],
});
