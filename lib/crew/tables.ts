import { relativePosix } from "../base/paths.ts";
import { code } from "../base/words.ts";
import type { Crew } from "./crew.ts";
import type { CrewSource } from "./load.ts";
import { describeBound, describeNeeds, describeTarget, inFlowOrder, markdownTable } from "./wording.ts";

/** Every outcome of every role. */
export function transitionTable(crew: Crew): string {
  const rows = inFlowOrder(crew).flatMap(({ name, invokedBy, outcomes }) =>
    outcomes.map((outcome) => [
      code(name) + (invokedBy.length > 0 ? `, called by ${invokedBy.map(code).join(" or ")}` : ""),
      code(outcome.name),
      outcome.when,
      [describeTarget(outcome), describeNeeds(outcome), describeBound(outcome)].filter(Boolean).join(", "),
    ]),
  );
  return markdownTable(["Role", "Outcome", "When", "Next"], rows);
}

/** Every role with the first sentence of its description, linked from a file in `folder`. */
export function rosterTable(crew: Crew, { roles }: CrewSource, folder: string): string {
  const rows = inFlowOrder(crew).map(({ name, kind, invokedBy }) => {
    const skill = roles.get(name)?.skill;
    const link = `[${code(name)}](${encodeURI(relativePosix(folder, skill?.file.path ?? folder))})`;
    const purpose = skill?.description.split(/(?<=[.!?])\s/)[0] ?? "";
    return [link, invokedBy.length > 0 ? `called by ${invokedBy.map(code).join(" or ")}` : kind, purpose];
  });
  return markdownTable(["Role", "Kind", "Job"], rows);
}
