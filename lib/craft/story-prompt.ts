import { truncate } from "../base/words.ts";
import type { Role } from "../crew/crew.ts";
import { maskNotes } from "../secrets/literals.ts";
import type { Feature } from "./feature.ts";
import type { Change } from "./git.ts";
import { learningsFor } from "./learnings.ts";
import { describeLeftOut } from "./left-out.ts";
import type { Story } from "./prd.ts";
import { readText } from "./project.ts";
import { diffText, quoted, riskyChangesSection, rolePrompt, storyText } from "./prompts.ts";
import { riskyChanges } from "./review-level.ts";
import type { Progress } from "./state.ts";

interface StoryPromptInput {
  role: Role;
  story: Story;
  progress: Progress;
  /** The story's diff so far. */
  changes: readonly Change[];
  dir: string;
}

/** All that a fresh agent knows of a story. Each part is bounded, so a long run's prompts do not grow. */
export function storyPrompt({ runner, route, plan, search }: Feature, input: StoryPromptInput): string {
  const { role, story, progress, changes, dir } = input;
  const { project, state, config } = runner;
  const isBuild = role === route.build;
  const code = search.extract(dir, story).map(({ location, text }) => `${location}:\n${quoted(text)}`);
  return rolePrompt(route, role, config.gates, [
    [
      "The feature that this story is part of",
      truncate(readText(project.design) || (plan.prd.description ?? ""), 12_000),
    ],
    ["Learnings", maskNotes(learningsFor(project, state))],
    ["Code that may matter", code.join("\n\n")],
    ["The story", storyText(story)],
    ["Earlier failures, oldest first", progress.failures.slice(-3).map(quoted).join("\n\n")],
    ["Files that are not part of the work", describeLeftOut(progress.leftOut)],
    [
      "Work so far",
      isBuild && changes.length > 0 && "It is in this folder already. `git diff HEAD` shows it.",
    ],
    ["What its builder says, unchecked", !isBuild && progress.notes && quoted(progress.notes)],
    riskyChangesSection(isBuild ? [] : riskyChanges(changes, config.gates)),
    ["The diff", !isBuild && diffText(changes, "git diff HEAD")],
  ]);
}
