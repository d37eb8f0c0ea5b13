import { didYouMean } from "../base/nearest.ts";
import { count } from "../base/words.ts";
import type { Story } from "./prd.ts";

export const CRITERIA = { fewest: 2, most: 8 } as const;

/** Words that leave it to the reviewer's mood whether a criterion is met. */
const VAGUE =
  /\b(?:works? (?:well|correctly|properly|fine|as expected)|as (?:needed|appropriate|necessary)|if (?:possible|needed|necessary)|and so on|user[- ]friendly|easy to use|(?:good|great|better) (?:ux|performance|user experience)|looks? (?:good|nice|great)|(?:is|be|feels?) (?:fast|good|nice|clean|better)|handles? (?:all )?edge cases|properly|appropriate(?:ly)?|intuitive(?:ly)?|robust|seamless(?:ly)?|etc|tbd)\b/i;

export interface StoryProblem {
  story: string;
  message: string;
}

/** Why one story is too big or too vague to be judged. */
export function clarityProblems({ id, title, acceptanceCriteria }: Story): StoryProblem[] {
  const criteria = acceptanceCriteria.filter((line) => line.trim() !== "");
  const has = `It has ${count(criteria.length, "criterion", "criteria")}.`;
  const messages = [title, ...criteria].flatMap((line) => {
    // Quoted words are what a program shows or is given.
    const vague = VAGUE.exec(line.replace(/`[^`]*`|"[^"]*"/g, ""));
    return vague ? `"${vague[0]}" is vague, in: ${line}. Say what can be seen or measured.` : [];
  });
  if (criteria.length < CRITERIA.fewest) messages.unshift(`${has} Give it at least ${CRITERIA.fewest}.`);
  if (criteria.length > CRITERIA.most)
    messages.unshift(`${has} Split it into stories of ${CRITERIA.most} at most.`);
  return messages.map((message) => ({ story: id, message }));
}

/** Why the stories cannot be put in any order. */
export function orderProblems(stories: readonly Story[]): StoryProblem[] {
  const faults: StoryProblem[] = [];
  const byId = new Map<string, Story>();
  for (const story of stories) {
    if (byId.has(story.id))
      faults.push({ story: story.id, message: "Two stories have this id. Rename one." });
    byId.set(story.id, story);
  }
  const finished = new Set<string>();
  const path = new Set<string>();
  const visit = ({ id, dependsOn = [] }: Story): void => {
    if (finished.has(id)) return;
    path.add(id);
    for (const name of dependsOn) {
      const other = byId.get(name);
      if (!other) {
        const message = `It depends on ${name}, which is not a story id. ${didYouMean(name, byId.keys())}`;
        faults.push({ story: id, message: message.trim() });
      } else if (path.has(name)) {
        const cycle = [...[...path].slice([...path].indexOf(name)), name].join(" → ");
        faults.push({ story: name, message: `Its dependencies form a cycle: ${cycle}. Remove one.` });
      } else visit(other);
    }
    path.delete(id);
    finished.add(id);
  };
  for (const story of stories) visit(story);
  return faults;
}

export function formatProblem({ story, message }: StoryProblem): string {
  return `${story}: ${message}`;
}
