import { basename, dirname } from "node:path";
import { count, list } from "../../../base/words.ts";
import { groupBySkillSet } from "../../../skill/groups.ts";
import { skillText } from "../../example.ts";
import { readersOf } from "../../readers.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "portability/grouped",
  severity: "info",
  summary: "A source `skills` folder keeps skills in groups, or inside other skills.",
  reason:
    "That is a fine way to organise a repository, as long as installing flattens it. Copied or linked as it is, the deeper skills are missing in agents that look only one level down. It is mentioned once for each folder.",
  *collection({ collection, agents, show }) {
    const shallow = agents.filter(({ loading }) => loading.drops.includes("nested")).map(({ name }) => name);
    for (const [setFolder, skills] of groupBySkillSet(collection.skills)) {
      if (shallow.length === 0 || basename(setFolder) !== "skills" || readersOf(setFolder, agents)) continue;
      const nested = skills.filter(({ dir }) => dirname(dir) !== setFolder);
      if (!nested[0]) continue;
      yield {
        file: nested[0].file,
        message: `${show(setFolder)} has ${count(nested.length, "nested skill")}. If it is copied as it is, ${list(shallow)} will not find such skills.`,
        help: "Install with `crewloop install --from`, which puts each skill at the top.",
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "Skills in groups",
      files: { "skills/food/sort/SKILL.md": skillText("sort") },
      findings: ["skills/food/sort/SKILL.md:1"],
    },
    { title: "A flat folder", files: { "skills/sort/SKILL.md": skillText("sort") }, findings: [] },
  ],
});
