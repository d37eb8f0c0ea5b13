// What the model is told: why, what it may do next, and how the person can overrule the guard.

import { code, list, truncate } from "../base/words.ts";
import { type Crew, routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { describePower } from "../crew/wording.ts";
import { actingRoles, isObstacle, type Obstacle, type RoleState } from "./active-role.ts";
import type { FactChecker } from "./evidence/facts.ts";
import { loadRole } from "./loads.ts";
import { masked } from "./privacy.ts";
import { readGit } from "./shell/git.ts";
import { UNKNOWN } from "./shell/words.ts";
import type { Violation } from "./violation.ts";

const OLD_CODE =
  'To run the old code, copy it out of the project: `cd "$(git rev-parse --show-toplevel)" && old=$(mktemp -d) && git archive HEAD | tar -x -C "$old"`.';

/** Where a conversation is when it is refused. */
export interface Refuser {
  installed: InstalledCrew;
  state: RoleState | undefined;
  checker: FactChecker;
}

export function refuseViolation(refuser: Refuser & { state: RoleState }, violation: Violation): string {
  const {
    installed: { crew },
    state,
  } = refuser;
  const { power } = violation;
  const action =
    "path" in violation
      ? `writing ${code(masked(violation.path))}`
      : code(truncate(masked(violation.command.join(" ").replaceAll(UNKNOWN, "…")), 80));
  const holders = Object.values(crew.roles).filter(({ may }) => may.includes(power.name));
  const held = actingRoles(crew, state.run).flatMap(({ may }) => may);
  const allowed = crew.powers.filter(({ name }) => held.includes(name)).map(describePower);
  return refusal(refuser, [
    `CrewLoop refused ${action}: ${code(state.run.role)} may not ${describePower(power)}.`,
    holders.length > 0 &&
      `That is for ${list(
        holders.map(({ name }) => code(name)),
        "or",
      )}.`,
    allowed.length > 0 && `You may ${allowed.join("; ")}.`,
    "path" in violation && "Scratch files can go outside the project.",
    "command" in violation && readGit(violation.command)?.subcommand === "stash" && OLD_CODE,
  ]);
}

export function refuseCommand(refuser: Refuser, reason: string): string {
  return refusal(refuser, [`CrewLoop refused ${reason}`]);
}

export function refuseLoad(refuser: Refuser, role: string, obstacle: Obstacle): string {
  const { installed, state } = refuser;
  const from = code((state?.previous ?? state?.run)?.role ?? "");
  const reason = describeObstacle(installed.crew, from, obstacle);
  return refusal(refuser, [`CrewLoop refused to load ${code(role)}:`, reason, ...(obstacle.gaps ?? [])]);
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
      if (obstacle.facts.length === 0) return "";
      return `these requirements are not met yet: ${obstacle.facts.map((fact) => crew.facts[fact] ?? fact).join(" ")}`;
  }
}

function refusal({ installed, state, checker }: Refuser, sentences: (string | false)[]): string {
  const router = routerOf(installed.crew);
  const others = state
    ? installed.installed.filter((role) => role !== state.run.role && role !== router)
    : [];
  const next = others.filter((role) => !isObstacle(loadRole(installed, state, role, checker)));
  const canRestart = state?.run.role !== router && installed.installed.includes(router);
  return [
    ...sentences,
    next.length > 0 && `From here you may load ${list(next.map(code), "or")}.`,
    canRestart && `A new task starts at ${code(router)}.`,
    `Do not work around this. If the user wants it anyway, they can say "crewloop off".`,
  ]
    .filter(Boolean)
    .join(" ");
}
