// What the model is told: why, what it may do next, and how the person can overrule the guard.

import { code, list, truncate } from "../base/words.ts";
import { type Crew, routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { describePower } from "../crew/wording.ts";
import { actingRoles, isObstacle, load, type Obstacle, type RoleState } from "./active-role.ts";
import { masked } from "./privacy.ts";
import { UNKNOWN } from "./shell/words.ts";
import type { Violation } from "./violation.ts";

/** In any prompt, this releases the guard. */
export const RELEASE_PHRASE = "crewloop off";

export function refuseViolation(installed: InstalledCrew, state: RoleState, violation: Violation): string {
  const { crew } = installed;
  const { power } = violation;
  const action =
    "path" in violation
      ? `writing ${code(masked(violation.path))}`
      : code(truncate(masked(violation.command.join(" ").replaceAll(UNKNOWN, "…")), 80));
  const holders = Object.values(crew.roles).filter(({ may }) => may.includes(power.name));
  const held = actingRoles(crew, state.run).flatMap(({ may }) => may);
  const allowed = crew.powers.filter(({ name }) => held.includes(name)).map(describePower);
  return refusal(installed, state, [
    `CrewLoop refused ${action}: ${code(state.run.role)} may not ${describePower(power)}.`,
    holders.length > 0 &&
      `That is for ${list(
        holders.map(({ name }) => code(name)),
        "or",
      )}.`,
    allowed.length > 0 && `You may ${allowed.join("; ")}.`,
    "path" in violation && "Scratch files can go outside the project.",
  ]);
}

export function refuseLoad(
  installed: InstalledCrew,
  state: RoleState,
  role: string,
  obstacle: Obstacle,
): string {
  const from = code((state.previous ?? state.run).role);
  const reason = describeObstacle(installed.crew, from, obstacle);
  return refusal(installed, state, [`CrewLoop refused to load ${code(role)}: ${reason}`]);
}

function describeObstacle(crew: Crew, from: string, obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case "no-hand-off":
      return `the contract of ${from} has no hand-off to it.`;
    case "manual":
      return `only the user may choose that hand-off from ${from}. Ask them, and wait for the answer.`;
    case "limit":
      return `${from} has handed off to it as often as its contract allows. Ask the user whether to continue, and wait for the answer.`;
    case "unmet":
      return `these requirements are not met yet: ${obstacle.facts.map((fact) => crew.facts[fact] ?? fact).join(" ")}`;
  }
}

function refusal(
  { crew, installed }: InstalledCrew,
  state: RoleState,
  sentences: (string | false)[],
): string {
  const router = routerOf(crew);
  const others = installed.filter((role) => role !== state.run.role && role !== router);
  const next = others.filter((role) => !isObstacle(load(crew, state, role)));
  const canRestart = state.run.role !== router && installed.includes(router);
  return [
    ...sentences,
    next.length > 0 && `From here you may load ${list(next.map(code), "or")}.`,
    canRestart && `A new task starts at ${code(router)}.`,
    `Do not work around this. If the user wants it anyway, they can say "${RELEASE_PHRASE}".`,
  ]
    .filter(Boolean)
    .join(" ");
}
