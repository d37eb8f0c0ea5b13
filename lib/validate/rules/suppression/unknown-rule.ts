import { didYouMean } from "../../../base/nearest.ts";
import type { SourceFile } from "../../../base/source-file.ts";
import { code } from "../../../base/words.ts";
import { crewsOf } from "../../../crew/load.ts";
import { scriptsOf } from "../../../skill/scripts.ts";
import { withBody } from "../../example.ts";
import { type Context, defineRule, type Problem } from "../../rule.ts";
import { readDirectives } from "../../suppression.ts";

function* unknownIds(file: SourceFile, { ruleIds }: Context): Iterable<Problem & { file: SourceFile }> {
  for (const { id, span } of readDirectives(file).flatMap(({ rules }) => rules)) {
    if (ruleIds.includes(id)) continue;
    yield {
      file,
      span,
      message: `The comment switches off ${code(id)}, but there is no such rule.`,
      help:
        didYouMean(id, ruleIds).trim() ||
        "Use the id that the finding shows, and write ` -- ` before a reason. For a custom rule, pass --plugin, or list it under `rules` in the config file.",
    };
  }
}

export const rule = defineRule({
  id: "suppression/unknown-rule",
  severity: "warning",
  summary: "A `crewloop-disable` comment names a rule that does not exist.",
  reason:
    "The comment has no effect for that name. A custom rule is known when its plugin is loaded, or when the config file names it.",
  file: unknownIds,
  prompt: ({ file }, context) => unknownIds(file, context),
  *skill(skill, context) {
    for (const file of scriptsOf(skill, context.collection.disk)) yield* unknownIds(file, context);
  },
  *collection(context) {
    for (const { crewFile, roles } of crewsOf(context.collection)) {
      for (const { file } of [crewFile, ...[...roles.values()].map(({ contract }) => contract)])
        yield* unknownIds(file, context);
    }
  },
  examples: () => [
    {
      title: "A misspelled id",
      files: withBody("<!-- crewloop-disable-file link/mising-file -->"),
      findings: ["sort/SKILL.md:6"],
    },
    {
      title: "A rule that does not exist, in a script",
      files: { ...withBody("Sort it."), "sort/scripts/sort.sh": "# crewloop-disable-file shell/quotes\n" },
      findings: ["sort/scripts/sort.sh:1"],
    },
    {
      title: "A known id, with a reason",
      files: withBody("<!-- crewloop-disable-file link/missing-file -- written by the first step -->"),
      findings: [],
    },
  ],
});
