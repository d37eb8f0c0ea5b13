import { CrewLoopError } from "../base/errors.ts";
import { didYouMean, nearest } from "../base/nearest.ts";
import { rules } from "./rules/index.generated.ts";

const groupOf = (id: string): string | undefined => id.split("/")[0];

export const BUILT_IN_IDS: readonly string[] = rules.map(({ id }) => id);

export function isBuiltInGroup(id: string): boolean {
  return BUILT_IN_IDS.some((other) => groupOf(other) === groupOf(id));
}

/** Whether an id may belong to a plugin that is not loaded, rather than being one of ours, right or misspelled. */
export function mayBeCustom(id: string): boolean {
  return id.includes("/") && !isBuiltInGroup(id) && !nearest(id, BUILT_IN_IDS, 2);
}

/** Throws for the first id that is not known. `source` says where the ids were written. */
export function checkRuleIds(source: string, ids: readonly string[], known: readonly string[]): void {
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown === undefined) return;
  throw new CrewLoopError(
    `${source}: there is no rule \`${unknown}\`.`,
    `${didYouMean(unknown, known)}Each finding shows its rule's id.`,
  );
}
