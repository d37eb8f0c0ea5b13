import { existsSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { queryGit } from "../base/git.ts";
import { projectAround } from "../base/locations.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import type { Crew, Power } from "../crew/crew.ts";
import { powerForCommand, powerForPath } from "../crew/powers.ts";
import { actingRoles, type RoleState } from "./active-role.ts";
import { isOutsideProject, realPath } from "./repository.ts";
import { readGit } from "./shell/git.ts";
import type { Effects, ShellCommand } from "./shell/script.ts";

/** A command or a path that belongs to a power which the active role lacks. */
export type Violation = { power: Power } & ({ command: string[] } | { path: string });

const GIT_TIMEOUT_MS = 2000;

/** The commands that belong to a power. The powers are about this project, so git in another repository has none. */
export function poweredCommands(
  crew: Crew,
  project: string,
  { commands }: Effects,
): { command: ShellCommand; power: Power }[] {
  const createsFolder = ({ words }: ShellCommand): boolean =>
    /^(?:mkdir|mktemp|cp|clone|init)$/.test(readGit(words)?.subcommand ?? words[0] ?? "");
  const mayBeNew = commands.some(createsFolder);
  return commands.flatMap((command) => {
    const power = powerForCommand(crew, command.words);
    return !power || (readGit(command.words) && isOutsideProject(project, command.folder, mayBeNew))
      ? []
      : { command, power };
  });
}

export function findViolation(
  crew: Crew,
  { run, project }: RoleState,
  effects: Effects,
  cwd: string,
): Violation | undefined {
  const held = actingRoles(crew, run).flatMap(({ may }) => may);
  const lacks = (power: Power | undefined): power is Power =>
    power !== undefined && !held.includes(power.name);
  for (const { command, power } of poweredCommands(crew, project, effects))
    if (lacks(power)) return { power, command: command.words };
  if (effects.writes.length === 0) return undefined;
  const lacking = { powers: crew.powers.filter(lacks) };
  let targets = [...new Set(effects.writes)].map(realPath);
  for (const root of rootsOf(project, cwd)) {
    const suspects = targets.flatMap((target) => {
      const path = isInside(root, target) ? relativePosix(root, target) || "*" : undefined;
      // Most writes match no lacking power, and then it does not matter whose they are.
      const mayViolate = path && !path.startsWith(".git/") && powerForPath(lacking, path);
      const power = mayViolate ? powerForPath(crew, path) : undefined;
      if (!path || !lacks(power)) return [];
      // Few edits of a manifest are to its version, so the refusal names the wider power.
      const wider =
        power.versionOnly &&
        powerForPath({ powers: lacking.powers.filter((other) => other !== power) }, path);
      return { power: wider || power, path };
    });
    const isIgnored =
      suspects.length > 0 &&
      ignoredAmong(
        root,
        suspects.map(({ path }) => path),
      );
    const found = isIgnored && suspects.find(({ path }) => !isIgnored(path));
    if (found) return found;
    targets = targets.filter((target) => !isInside(root, target));
  }
  return undefined;
}

/** A worktree that the agent has moved into is the same project in another place. */
function rootsOf(project: string, cwd: string): string[] {
  const here = projectAround(realPath(cwd));
  const isWorktree = here !== project && statSync(join(here, ".git"), { throwIfNoEntry: false })?.isFile();
  return isWorktree ? [here, project] : [project];
}

/** Only git knows all its ignore files and what it tracks despite them. It is asked only on the way to a refusal. */
function ignoredAmong(root: string, paths: string[]): (path: string) => boolean {
  // `dist/` ignores only a folder, which git cannot tell while there is none.
  const spellings = (path: string): string[] =>
    extname(path) || existsSync(join(root, path)) ? [path] : [path, `${path}/_`];
  // The leading `./` keeps a name that starts with a colon from being read as pathspec magic.
  const input = paths
    .flatMap(spellings)
    .map((path) => `./${path}\0`)
    .join("");
  const { stdout } = queryGit(["check-ignore", "-z", "--stdin"], {
    cwd: root,
    input,
    timeout: GIT_TIMEOUT_MS,
  });
  const ignored = new Set(stdout?.split("\0"));
  return (path) => spellings(path).some((spelling) => ignored.has(`./${spelling}`));
}
