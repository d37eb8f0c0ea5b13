// What the commands around a commit do to the files, the index and the remote.

import { isInside } from "../../base/paths.ts";
import type { Crew } from "../../crew/crew.ts";
import { powerForCommand } from "../../crew/powers.ts";
import { realPath } from "../repository.ts";
import { readGit } from "../shell/git.ts";
import { type Arguments, programOf, readArguments } from "../shell/options.ts";
import { locate } from "../shell/paths.ts";
import type { ShellCommand } from "../shell/script.ts";
import { UNKNOWN } from "../shell/words.ts";

const READERS = new Set(
  ": [ [[ basename cat cd cut date diff dirname echo exit export false grep head jq ls mkdir mktemp popd printf pushd pwd rg rmdir set sleep sort tail test tr true uniq wc which".split(
    " ",
  ),
);
/** The guard knows which files these write, unless an argument is unknown. */
const WRITERS = new Set("cp mv rm sed tee touch".split(" "));
const GIT_READERS = new Set(
  "check-ignore commit config describe diff fetch log ls-files ls-remote merge-base merge-tree push remote rev-list rev-parse show status symbolic-ref".split(
    " ",
  ),
);
const VALUED: Readonly<Record<string, string>> = {
  commit:
    "-m -F -C -c -t --message --file --author --date --reuse-message --fixup --squash --trailer --cleanup --template",
  push: "-o --push-option --repo --receive-pack --exec",
  tag: "-m -F -u --message --file",
  switch: "-c --create",
  checkout: "-b",
};

function gitArguments({ words }: ShellCommand): (Arguments & { subcommand: string }) | undefined {
  const git = readGit(words);
  const valued = git && Object.hasOwn(VALUED, git.subcommand) ? VALUED[git.subcommand] : "";
  return git && { subcommand: git.subcommand, ...readArguments(git.args, valued) };
}

/** A way back to the approved content, which must stay open after the files have changed. */
export function isUndo(command: ShellCommand): boolean {
  const git = gitArguments(command);
  if (git?.subcommand === "stash") return /^(?:pop|apply)$/.test(git.operands[0] ?? "");
  if (git?.subcommand === "switch" || git?.subcommand === "checkout")
    return !git.has("-c", "--create", "-b", "-C", "-B");
  return (
    /^(?:rebase|merge|cherry-pick|revert|am)$/.test(git?.subcommand ?? "") && git?.has("--abort") === true
  );
}

/** Whether a command is known to change no file but those that the guard sees it write. */
export function leavesFilesAlone(crew: Crew, command: ShellCommand): boolean {
  const { words, isWrapper } = command;
  const program = programOf(words[0] ?? "");
  const git = gitArguments(command);
  if (!git) {
    if (WRITERS.has(program)) return !words.some((word) => word.includes(UNKNOWN));
    if (program === "gh") return !words.some((word) => /^(?:checkout|merge|sync|download)$/.test(word));
    return isWrapper || READERS.has(program) || powerForCommand(crew, words)?.versionOnly === true;
  }
  const { subcommand, operands, has } = git;
  if (subcommand === "add") return !has("-f", "--force", "-p", "--patch", "-e", "--edit", "-i", "--chmod");
  if (subcommand === "mv") return true;
  // A new name for HEAD.
  if (subcommand === "switch" || subcommand === "checkout")
    return has("-c", "--create", "-b") && operands.length === 0;
  if (subcommand === "branch" || subcommand === "tag") return operands.length <= 1;
  return GIT_READERS.has(subcommand);
}

/** A commit that names paths takes only those, and takes them from disk. */
export function readsIndex(command: ShellCommand): boolean {
  const git = gitArguments(command);
  return git?.subcommand === "commit" && (git.operands.length === 0 || git.has("-i", "--include"));
}

/** Whether these commands commit a file as it is on disk. Only `git add` takes a file that git does not track. */
export function commitsFromDisk(
  commands: readonly ShellCommand[],
  file: string,
  isTracked: boolean,
): boolean {
  let isAdded = false;
  return commands.some((command) => {
    const git = gitArguments(command);
    if (!git) return false;
    const isNamed = git.operands.some((operand) => {
      const path = locate(operand, command.folder);
      return path !== undefined && isInside(realPath(path), file);
    });
    const isUpdate = git.has("-u", "--update");
    if (
      git.subcommand === "add" &&
      !git.has("-n", "--dry-run", "-N", "--intent-to-add") &&
      (isTracked || !isUpdate)
    )
      isAdded ||= isNamed || (git.operands.length === 0 && (isUpdate || git.has("-A", "--all")));
    if (git.subcommand !== "commit") return false;
    return isNamed || git.has("-a", "--all") ? isTracked || isAdded : isAdded && readsIndex(command);
  });
}

/** For a push, what it sends besides HEAD, as arguments for `git rev-list`. */
export function pushedRefs(command: ShellCommand): string[] | undefined {
  const git = gitArguments(command);
  if (git?.subcommand !== "push") return undefined;
  if (git.has("-d", "--delete")) return [];
  const refspecs = git.operands.slice(1);
  const sources = refspecs.map((refspec) => refspec.replace(/^\+/, "").split(":")[0] ?? "");
  return [
    ...(git.has("--all", "--branches", "--mirror") || refspecs.includes(":") ? ["--branches"] : []),
    ...(git.has("--tags", "--mirror") ? ["--tags"] : []),
    ...sources
      .filter((source) => /^[^-]/.test(source) && source !== "HEAD" && !source.includes(UNKNOWN))
      .map((source) => (source.includes("*") ? `--glob=${source}` : source)),
  ];
}
