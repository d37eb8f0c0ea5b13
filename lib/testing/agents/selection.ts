import { CrewLoopError } from "../../base/errors.ts";
import { list } from "../../base/words.ts";
import { type DrivenAgent, RECIPES } from "./recipes.ts";

/** Amp needs its vendor's service to do anything but list skills. */
export type TestedAgent = DrivenAgent | "amp";

export const TESTED_AGENTS = [...Object.keys(RECIPES), "amp"] as readonly TestedAgent[];

/** The agents that `CREWLOOP_TEST_AGENTS` names, or all of them. */
export function chosenAgents(): TestedAgent[] {
  const names = process.env.CREWLOOP_TEST_AGENTS?.match(/[^\s,]+/g) ?? [...TESTED_AGENTS];
  const unknown = names.find((name) => !TESTED_AGENTS.some((agent) => agent === name));
  if (unknown === undefined) return TESTED_AGENTS.filter((agent) => names.includes(agent));
  throw new CrewLoopError(
    `CREWLOOP_TEST_AGENTS names "${unknown}", which these tests cannot run.`,
    `They can run ${list(TESTED_AGENTS)}.`,
  );
}

/** The chosen agents that can follow a script, for `test.each`. */
export function drivenAgents(): DrivenAgent[] {
  return chosenAgents().filter((agent) => agent !== "amp");
}
