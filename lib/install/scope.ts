import { homedir } from "node:os";
import { join } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { projectAround, resolveLinks } from "../base/locations.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { STATE_FOLDER, stateFolder } from "../base/state.ts";

/** Whom an installation is for: the user, or everyone who checks out one project. */
export interface Scope {
  /** The project's root. Absent for the user. */
  project?: string;
  /** The folder that holds the record of what was installed. */
  state: string;
}

export function scopeFor(isProject: boolean | undefined): Scope {
  if (!isProject) return { state: stateFolder() };
  const scope = nearestProject();
  if (scope) return scope;
  throw new CrewLoopError(
    "Your home folder is not a project.",
    "Run this inside a project, or leave out --project.",
  );
}

/** The user's scope, then that of the project around the working directory. */
export function visibleScopes(cwd?: string): Scope[] {
  return [scopeFor(false), nearestProject(cwd) ?? []].flat();
}

function nearestProject(cwd: string = process.cwd()): Scope | undefined {
  const project = projectAround(cwd);
  return project === resolveLinks(homedir()) ? undefined : { project, state: join(project, STATE_FOLDER) };
}

/** A path as a person would write it: from the project's root, or from `~`. */
export function showPath(path: string, { project }: Pick<Scope, "project"> = {}): string {
  if (project && isInside(project, path)) return relativePosix(project, path) || ".";
  return isInside(homedir(), path) ? `~/${relativePosix(homedir(), path)}` : path;
}

/** The flag that makes a suggested command act on this scope. */
export function flagOf({ project }: Scope): string {
  return project ? " --project" : "";
}
