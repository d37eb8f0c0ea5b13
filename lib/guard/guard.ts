// The guard's decisions. Each takes a conversation's role state and returns the next one.

import type { Agent } from "../agents/agent.ts";
import { routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { couldBeDone, isObstacle, join, load, type RoleState } from "./active-role.ts";
import { RELEASE_PHRASE, refuseLoad, refuseViolation } from "./refusals.ts";
import { type InstalledRole, isInstalledCopy, roleNamed, skillAt } from "./roles.ts";
import type { Effects } from "./shell/script.ts";
import { findViolation } from "./violation.ts";

export interface GuardContext {
  agent: Agent;
  cwd: string;
  project: string;
  /** The installed crews, with the active one first. */
  crews: readonly InstalledCrew[];
}

export interface Verdict {
  /** Missing while no role is active. */
  state: RoleState | undefined;
  refusal?: string;
}

const RELEASE = new RegExp(
  String.raw`(?<![a-z\d])${RELEASE_PHRASE.replace(" ", String.raw`\s+`)}(?![a-z\d])`,
  "i",
);

export function saysRelease(prompt: string): boolean {
  return RELEASE.test(prompt);
}

export function applyPrompt(
  context: GuardContext,
  state: RoleState | undefined,
  prompt: string,
): RoleState | undefined {
  if (saysRelease(prompt)) return undefined;
  for (const [, skill = ""] of prompt.matchAll(context.agent.hookProtocol.invocation)) {
    const role = roleNamed(context.crews, skill);
    if (role) return switchTo(role, state, context.project);
  }
  if (!state || couldBeDone(crewOf(context, state).crew, state.run)) return undefined;
  return { ...state, prompted: true };
}

/** A person may switch to any role. Where a hand-off leads there, the run goes on and keeps its caller and counts. */
export function switchTo(
  { name, of }: InstalledRole,
  state: RoleState | undefined,
  project: string,
): RoleState {
  const next = state?.crew === of.crew.name && load(of.crew, { ...state, prompted: true }, name);
  return next && !isObstacle(next)
    ? { ...next, prompted: false, tentative: undefined }
    : join(of, name, project);
}

/** The skills that a call loads by reading them. Only agents with no tool for it load skills that way. */
export function skillsRead(
  { agent, project }: Pick<GuardContext, "agent" | "project">,
  { reads }: Effects,
): string[] {
  if (agent.hookProtocol.tools.skill.length > 0) return [];
  return [...new Set(reads)].flatMap((path) => {
    const skill = skillAt(path);
    return skill && isInstalledCopy(agent, path, project) ? skill : [];
  });
}

export function checkCall(
  context: GuardContext,
  state: RoleState | undefined,
  skill: string | undefined,
  effects: Effects,
): Verdict {
  if (skill !== undefined) return checkLoads(context, state, [skill]);
  const afterEffects = checkEffects(context, state, effects);
  const skills = skillsRead(context, effects);
  if (afterEffects.refusal || skills.length === 0 || editsRole(context, effects)) return afterEffects;
  const loads = checkLoads(context, afterEffects.state, skills);
  // Roles read together in an order that no run has are being looked at, not followed.
  if (loads.refusal) return afterEffects.state ? loads : afterEffects;
  if (!loads.state || loads.state === afterEffects.state) return loads;
  return {
    state: { ...loads.state, tentative: afterEffects.state?.tentative ?? { before: afterEffects.state } },
  };
}

function checkLoads(context: GuardContext, start: RoleState | undefined, skills: string[]): Verdict {
  let state = start;
  for (const { name, of } of skills.flatMap((skill) => roleNamed(context.crews, skill) ?? [])) {
    const isAnotherCrew = state?.crew !== of.crew.name;
    if (!state || (isAnotherCrew && name === routerOf(of.crew))) {
      state = join(of, name, context.project);
      continue;
    }
    const next = isAnotherCrew ? ({ kind: "no-hand-off" } as const) : load(of.crew, state, name);
    if (isObstacle(next))
      return { state: start, refusal: refuseLoad(crewOf(context, state), state, name, next) };
    state = next;
  }
  return { state };
}

function checkEffects(context: GuardContext, state: RoleState | undefined, effects: Effects): Verdict {
  if (!state) return { state };
  if (state.tentative && editsRole(context, effects)) {
    // The role was read in order to edit it, so the reading was no load.
    const unread = checkEffects(context, state.tentative.before, effects);
    if (!unread.refusal) return unread;
  }
  const installed = crewOf(context, state);
  const violation = findViolation(installed.crew, state, effects, context.cwd);
  if (violation) return { state, refusal: refuseViolation(installed, state, violation) };
  return {
    state: state.tentative && effects.writes.length > 0 ? { ...state, tentative: undefined } : state,
  };
}

function editsRole({ crews }: GuardContext, { writes }: Effects): boolean {
  return writes.some((path) => roleNamed(crews, skillAt(path) ?? ""));
}

function crewOf({ crews }: GuardContext, state: RoleState): InstalledCrew {
  return crews.find(({ crew }) => crew.name === state.crew) as InstalledCrew;
}
