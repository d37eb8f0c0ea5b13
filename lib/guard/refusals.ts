// What the model is told: why, what it may do next, and how the person can overrule the guard.

import { code, list, truncate } from "../base/words.ts";
import { type Crew, routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { describePower } from "../crew/wording.ts";
import { actingRoles, isObstacle, load, type Obstacle, type Standing } from "./active-role.ts";
import { masked } from "./privacy.ts";
import { UNKNOWN } from "./shell/words.ts";
import type { Trespass } from "./violation.ts";

/** In any prompt, this releases the guard. */
export const RELEASE_PHRASE = "crewloop off";

export function refuseTrespass(installed: InstalledCrew, standing: Standing, trespass: Trespass): string {
  const { crew } = installed;
  const { power } = trespass;
  const deed =
    "path" in trespass
      ? `writing ${code(masked(trespass.path))}`
      : code(truncate(masked(trespass.command.join(" ").replaceAll(UNKNOWN, "…")), 80));
  const holders = Object.values(crew.roles).filter(({ may }) => may.includes(power.name));
  const held = actingRoles(crew, standing.run).flatMap(({ may }) => may);
  const allowed = crew.powers.filter(({ name }) => held.includes(name)).map(describePower);
  return refusal(installed, standing, [
    `CrewLoop refused ${deed}: ${code(standing.run.role)} may not ${describePower(power)}.`,
    holders.length > 0 &&
      `That is for ${list(
        holders.map(({ name }) => code(name)),
        "or",
      )}.`,
    allowed.length > 0 && `You may ${allowed.join("; ")}.`,
    "path" in trespass && "Scratch files can go outside the project.",
  ]);
}

export function refuseLoad(
  installed: InstalledCrew,
  standing: Standing,
  role: string,
  obstacle: Obstacle,
): string {
  const from = code((standing.previous ?? standing.run).role);
  const reason = describeObstacle(installed.crew, from, obstacle);
  return refusal(installed, standing, [`CrewLoop refused to load ${code(role)}: ${reason}`]);
}

function describeObstacle(crew: Crew, from: string, obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case "no-hand-off":
      return `the contract of ${from} has no hand-off to it.`;
    case "manual":
      return `only the user may choose that hand-off from ${from}. Ask them, and wait for the answer.`;
    case "limit":
      return `${from} has handed off to it as often as its contract allows. Ask the user whether to go on, and wait for the answer.`;
    case "unmet":
      return `it needs what does not hold yet. ${obstacle.facts.map((fact) => crew.facts[fact] ?? fact).join(" ")}`;
  }
}

function refusal(
  { crew, installed }: InstalledCrew,
  standing: Standing,
  sentences: (string | false)[],
): string {
  const router = routerOf(crew);
  const others = installed.filter((role) => role !== standing.run.role && role !== router);
  const next = others.filter((role) => !isObstacle(load(crew, standing, role)));
  const canRestart = standing.run.role !== router && installed.includes(router);
  return [
    ...sentences,
    next.length > 0 && `From here you may load ${list(next.map(code), "or")}.`,
    canRestart && `A new task starts at ${code(router)}.`,
    `Do not work around this. If the user wants it anyway, they can say "${RELEASE_PHRASE}".`,
  ]
    .filter(Boolean)
    .join(" ");
}
