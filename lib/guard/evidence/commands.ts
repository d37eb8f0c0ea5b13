// The check before each command of a role that needs an approval: would it ship anything but the approved content?

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside, relativePosix } from "../../base/paths.ts";
import { code } from "../../base/words.ts";
import type { Crew, Power } from "../../crew/crew.ts";
import { actingRoles, type RoleState } from "../active-role.ts";
import { maskedNames } from "../privacy.ts";
import { realPath, workTreeAt } from "../repository.ts";
import { readGit } from "../shell/git.ts";
import { programOf } from "../shell/options.ts";
import type { Effects, ShellCommand } from "../shell/script.ts";
import { UNKNOWN } from "../shell/words.ts";
import { poweredCommands } from "../violation.ts";
import { coverageOf, type Differences } from "./content.ts";
import { type FactChecker, isTiedToContent, nameFiles, nameGivers } from "./facts.ts";
import { commitsFromDisk, isUndo, leavesFilesAlone, pushedRefs, readsIndex } from "./git-commands.ts";
import { git } from "./status.ts";

/** A command that commits, pushes or publishes, as opposed to one that prepares for it. */
export function ships({ words }: ShellCommand, power: Power): boolean {
  return !power.versionOnly && /^(?:commit|push)$/.test(readGit(words)?.subcommand ?? "push");
}

/** Why a call must not run although the role has the powers for it, starting with the command's name. */
export function findUnapproved(
  crew: Crew,
  state: RoleState,
  effects: Effects,
  checker: FactChecker,
): string | undefined {
  if (state.isOverruled) return undefined;
  for (const role of actingRoles(crew, state.run)) {
    for (const fact of role.needs.filter((need) => isTiedToContent(crew, need))) {
      for (const { command, power } of poweredCommands(crew, state.project, effects)) {
        if (!role.may.includes(power.name) || isUndo(command)) continue;
        const root = workTreeAt(state.project, command.folder);
        const finding = checker.compare(crew, fact, root);
        const earlier = effects.commands.slice(0, effects.commands.indexOf(command));
        const shipment = { crew, fact, root, command, earlier };
        if (finding.gap !== undefined) return `${nameOf(command)}: ${finding.gap}`;
        const why = ships(command, power) && checkShipment(shipment, effects, finding.differences);
        if (why) return `${nameOf(command)}: ${why}`;
      }
    }
  }
  return undefined;
}

interface Shipment {
  crew: Crew;
  fact: string;
  root: string;
  command: ShellCommand;
  /** The commands before it in the same call. */
  earlier: ShellCommand[];
}

function checkShipment(shipment: Shipment, effects: Effects, differences: Differences): string | undefined {
  try {
    return changesFirst(shipment, effects) ?? takesOtherContent(shipment, differences);
  } catch (error) {
    return `what it would ship could not be checked: ${(error as Error).message}.`;
  }
}

/** Without its arguments, which may contain a secret. */
function nameOf({ words }: ShellCommand): string {
  const name = `${programOf(words[0] ?? "")} ${readGit(words)?.subcommand ?? ""}`
    .trim()
    .replaceAll(UNKNOWN, "…");
  return code(maskedNames([name])[0] as string);
}

/** The files are checked before the call, so nothing in the call may change them before it ships. */
function changesFirst(
  { crew, fact, root, command, earlier }: Shipment,
  { writes }: Effects,
): string | undefined {
  const advice = `${code(fact)} cannot be checked in between. Run that first, and ${nameOf(command)} in a call of its own.`;
  const covers = coverageOf(crew.powers, fact);
  const written = writes
    .map(realPath)
    .flatMap((path) => (isInside(root, path) ? relativePosix(root, path) : []))
    .filter((path) => !path.startsWith(".git/") && covers(path));
  if (written.length > 0) return `the same call writes ${nameFiles(written)}, and ${advice}`;
  const unknown = earlier.find((other) => !leavesFilesAlone(crew, other));
  if (unknown) return `${nameOf(unknown)} in the same call may change files, and ${advice}`;
  const commits = earlier.some(({ words }) => readGit(words)?.subcommand === "commit");
  if (commits && hasCommitHook(root))
    return `a hook of \`git commit\` in the same call may change files, and ${advice}`;
  return undefined;
}

function hasCommitHook(root: string): boolean {
  const folder = resolve(root, git(root, "rev-parse", "--git-path", "hooks").trim());
  return ["pre-commit", "post-commit"].some((name) =>
    statSync(join(folder, name), { throwIfNoEntry: false }),
  );
}

/** The disk is as it was approved, but a commit takes the index, and a push takes commits. */
function takesOtherContent(
  { crew, fact, root, command, earlier }: Shipment,
  differences: Differences,
): string | undefined {
  const saw = `${nameGivers(crew, fact)} saw`;
  const isFromDisk =
    (commands: ShellCommand[]) =>
    (path: string): boolean =>
      commitsFromDisk(commands, join(root, path), !differences.untracked.has(path));
  if (readsIndex(command)) {
    const stale = differences.staged.filter((path) => !isFromDisk([...earlier, command])(path));
    if (stale.length > 0)
      return `what is staged of ${nameFiles(stale)} is not what ${saw} on disk. Stage it again with \`git add\`, or commit by path.`;
  }
  const refs = pushedRefs(command);
  if (!refs) return undefined;
  if (
    refs.length > 0 &&
    git(root, "rev-list", "-1", "--ignore-missing", ...refs, "--not", "HEAD", "--remotes", "--")
  )
    return `it pushes commits that are not on the branch that ${saw}. Push HEAD only.`;
  const dirty = differences.uncommitted().filter((path) => !isFromDisk(earlier)(path));
  if (dirty.length === 0) return undefined;
  const unpushed = new Set([...differences.committed, ...unpushedFiles(root)]);
  const others = dirty.filter((path) => unpushed.has(path));
  return others.length > 0
    ? `it pushes a version of ${nameFiles(others)} that is not what ${saw} on disk. Commit that one first.`
    : undefined;
}

/** Before the first push, all of history is unpushed and none of it is this change's. */
function unpushedFiles(root: string): string[] {
  if (!git(root, "for-each-ref", "--count=1", "refs/remotes")) return [];
  const log =
    "log --format= --name-only -z --no-renames --no-show-signature --ignore-missing HEAD --not --remotes --";
  return git(root, ...log.split(" ")).split("\0");
}
