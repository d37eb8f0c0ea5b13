import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { Agent } from "./agent.ts";

function movedHome({ home: { variable } }: Agent): string | undefined {
  const value = variable && process.env[variable.name];
  // A quoted `~` reaches us unexpanded.
  return value ? resolve(value.replace(/^~(?=$|[\\/])/, homedir), variable.subfolder ?? "") : undefined;
}

function usualHome({ home: { folder, followsXdg } }: Agent): string {
  const config = followsXdg && process.env.XDG_CONFIG_HOME;
  return config ? resolve(config, basename(folder)) : join(homedir(), folder);
}

/** The folder that holds the agent's settings, wherever its variables put it. */
export function homeOf(agent: Agent): string {
  return movedHome(agent) ?? usualHome(agent);
}

/** The names of the variables that move the agent's settings. */
export function homeVariablesOf({ home: { variable, followsXdg } }: Agent): string[] {
  return [variable?.name, followsXdg && "XDG_CONFIG_HOME"].filter((name) => name !== undefined);
}

/** The folders from which an agent reads skills, for one project or else for the user. The best comes first. */
export function skillFoldersOf(agent: Agent, project?: string): string[] {
  const folders = project
    ? agent.projectFolders.map((folder) => join(project, folder))
    : userFoldersOf(agent);
  return folders.map((folder) => join(folder, "skills"));
}

function userFoldersOf(agent: Agent): string[] {
  const home = agent.home.followsXdg === "all" ? usualHome(agent) : join(homedir(), agent.home.folder);
  const usual = agent.userFolders.map((folder) =>
    folder === agent.home.folder ? home : join(homedir(), folder),
  );
  const moved = movedHome(agent);
  if (!moved) return usual;
  const replaces = agent.home.variable?.replaces;
  if (replaces === "all") return [moved];
  return [...usual.filter((folder) => replaces === "none" || folder !== home), moved];
}
