// The guard's decisions. Each takes where a conversation stands and gives where it stands next.

import type { Agent } from "../agents/agent.ts";
import { routerOf } from "../crew/crew.ts";
import type { InstalledCrew } from "../crew/installed.ts";
import { couldBeDone, isObstacle, join, load, type Standing } from "./active-role.ts";
import { RELEASE_PHRASE, refuseLoad, refuseTrespass } from "./refusals.ts";
import { type InstalledRole, isInstalledCopy, roleNamed, skillAt } from "./roles.ts";
import type { Effects } from "./shell/script.ts";
import { findTrespass } from "./violation.ts";

export interface Scene {
  agent: Agent;
  cwd: string;
  project: string;
  /** The installed crews, with the active one first. */
  crews: readonly InstalledCrew[];
}

export interface Verdict {
  /** Missing while no role is active. */
  standing: Standing | undefined;
  refusal?: string;
}

const RELEASE = new RegExp(
  String.raw`(?<![a-z\d])${RELEASE_PHRASE.replace(" ", String.raw`\s+`)}(?![a-z\d])`,
  "i",
);

export function saysRelease(prompt: string): boolean {
  return RELEASE.test(prompt);
}

export function hearPrompt(
  scene: Scene,
  standing: Standing | undefined,
  prompt: string,
): Standing | undefined {
  if (saysRelease(prompt)) return undefined;
  for (const [, skill = ""] of prompt.matchAll(scene.agent.hookProtocol.invocation)) {
    const role = roleNamed(scene.crews, skill);
    if (role) return switchTo(role, standing, scene.project);
  }
  if (!standing || couldBeDone(crewOf(scene, standing).crew, standing.run)) return undefined;
  return { ...standing, prompted: true };
}

/** A person may switch to any role. Where a hand-off leads there, the run goes on and keeps its caller and counts. */
export function switchTo(
  { name, of }: InstalledRole,
  standing: Standing | undefined,
  project: string,
): Standing {
  const next = standing?.crew === of.crew.name && load(of.crew, { ...standing, prompted: true }, name);
  return next && !isObstacle(next)
    ? { ...next, prompted: false, tentative: undefined }
    : join(of, name, project);
}

/** The skills that a call loads by reading them. Only agents with no tool for it load skills that way. */
export function skillsRead(
  { agent, project }: Pick<Scene, "agent" | "project">,
  { reads }: Effects,
): string[] {
  if (agent.hookProtocol.tools.skill.length > 0) return [];
  return [...new Set(reads)].flatMap((path) => {
    const skill = skillAt(path);
    return skill && isInstalledCopy(agent, path, project) ? skill : [];
  });
}

export function judgeCall(
  scene: Scene,
  standing: Standing | undefined,
  skill: string | undefined,
  effects: Effects,
): Verdict {
  if (skill !== undefined) return judgeLoads(scene, standing, [skill]);
  const deeds = judgeDeeds(scene, standing, effects);
  const skills = skillsRead(scene, effects);
  if (deeds.refusal || skills.length === 0 || editsRole(scene, effects)) return deeds;
  const loads = judgeLoads(scene, deeds.standing, skills);
  // Roles read together in an order that no run has are being looked at, not followed.
  if (loads.refusal) return deeds.standing ? loads : deeds;
  if (!loads.standing || loads.standing === deeds.standing) return loads;
  return {
    standing: { ...loads.standing, tentative: deeds.standing?.tentative ?? { before: deeds.standing } },
  };
}

function judgeLoads(scene: Scene, start: Standing | undefined, skills: string[]): Verdict {
  let standing = start;
  for (const { name, of } of skills.flatMap((skill) => roleNamed(scene.crews, skill) ?? [])) {
    const isAnotherCrew = standing?.crew !== of.crew.name;
    if (!standing || (isAnotherCrew && name === routerOf(of.crew))) {
      standing = join(of, name, scene.project);
      continue;
    }
    const next = isAnotherCrew ? ({ kind: "no-hand-off" } as const) : load(of.crew, standing, name);
    if (isObstacle(next))
      return { standing: start, refusal: refuseLoad(crewOf(scene, standing), standing, name, next) };
    standing = next;
  }
  return { standing };
}

function judgeDeeds(scene: Scene, standing: Standing | undefined, effects: Effects): Verdict {
  if (!standing) return { standing };
  if (standing.tentative && editsRole(scene, effects)) {
    // The role was read in order to edit it, so the reading was no load.
    const unread = judgeDeeds(scene, standing.tentative.before, effects);
    if (!unread.refusal) return unread;
  }
  const installed = crewOf(scene, standing);
  const trespass = findTrespass(installed.crew, standing, effects, scene.cwd);
  if (trespass) return { standing, refusal: refuseTrespass(installed, standing, trespass) };
  return {
    standing:
      standing.tentative && effects.writes.length > 0 ? { ...standing, tentative: undefined } : standing,
  };
}

function editsRole({ crews }: Scene, { writes }: Effects): boolean {
  return writes.some((path) => roleNamed(crews, skillAt(path) ?? ""));
}

function crewOf({ crews }: Scene, standing: Standing): InstalledCrew {
  return crews.find(({ crew }) => crew.name === standing.crew) as InstalledCrew;
}
