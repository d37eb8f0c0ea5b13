// The terminal and the dashboard's page say the same things.
import { count } from "../base/words.ts";
import type { Status, StoryStatus } from "./status.ts";

export function storyState({ status }: StoryStatus): string {
  return status === "owed" ? "review pending" : status;
}

export function storyDetails({ step, commit, attempts, kept }: StoryStatus): string[] {
  const details = [
    step,
    commit?.slice(0, 8),
    attempts > 1 && count(attempts, "attempt"),
    kept && `kept on ${kept}`,
  ];
  return details.filter((detail) => typeof detail === "string");
}

/** Empty when the tools reported nothing. */
export function describeSpending({ spent: { tokens, dollars } }: Status): string {
  return [tokens > 0 && count(tokens, "token"), dollars > 0 && `$${dollars.toFixed(2)}`]
    .filter(Boolean)
    .join(", ");
}
