// What git says of a work tree. A file's state is "MODE OBJECT-ID", or empty if there is no such file.

import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { queryGit } from "../../base/git.ts";
import { formatNumber } from "../../base/words.ts";
import { SKIPPED_FOLDERS } from "./files.ts";

/** Agents end a hook after ten seconds and then run the command, so a slow git must become a refusal before that. */
const GIT_TIMEOUT_MS = 6000;
const MAX_FILES_WITHOUT_GIT = 20_000;

/** A file that differs between HEAD, the index and the disk. */
export interface DirtyFile {
  head: string;
  index: string;
  /** The disk differs from the index. */
  isEdited: boolean;
  /** Its mode on disk as git sees it, which follows `core.fileMode`. */
  mode?: string;
}

export interface Status {
  /** Empty before the first commit, and without git. */
  head: string;
  files: Map<string, DirtyFile>;
}

const UNTRACKED: DirtyFile = { head: "", index: "", isEdited: true };

export function git(root: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = queryGit(["--no-optional-locks", ...args], {
    cwd: root,
    timeout: GIT_TIMEOUT_MS,
  });
  if (status !== 0)
    throw new Error(`git ${args[0]} failed: ${error?.message ?? stderr.trim().split("\n", 1)[0]}`);
  return stdout;
}

const stateOf = (mode = "", id = ""): string => (/^0+$/.test(mode) ? "" : `${mode} ${id}`);

export function readStatus(root: string): Status {
  const status: Status = { head: "", files: new Map() };
  if (!existsSync(join(root, ".git"))) {
    addAll(root, "", status.files);
    return status;
  }
  const options = "--porcelain=v2 -z --branch --no-ahead-behind --no-renames -uall --ignore-submodules=none";
  for (const line of git(root, "status", ...options.split(" ")).split("\0")) {
    const fields = line.split(" ");
    const [kind, change = "", commit = "", headMode, indexMode, mode, headId, indexId] = fields;
    if (kind === "#" && change === "branch.oid" && commit !== "(initial)") status.head = commit;
    if (kind === "1") {
      const file = { head: stateOf(headMode, headId), index: stateOf(indexMode, indexId), mode };
      status.files.set(fields.slice(8).join(" "), { ...file, isEdited: change[1] !== "." });
    }
    // In a conflict, HEAD's side is the second of three.
    if (kind === "u")
      status.files.set(fields.slice(10).join(" "), { ...UNTRACKED, head: stateOf(fields[4], fields[8]) });
    if (kind === "?") {
      // After `git rm --cached`, a file is listed twice.
      const path = line.slice(2).replace(/\/$/, "");
      status.files.set(path, { ...UNTRACKED, head: status.files.get(path)?.head ?? "" });
    }
  }
  return status;
}

function addAll(root: string, folder: string, files: Status["files"]): void {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = posix.join(folder, entry.name);
    if (!entry.isDirectory()) files.set(path, UNTRACKED);
    else if (!SKIPPED_FOLDERS.includes(entry.name)) addAll(root, path, files);
    if (files.size > MAX_FILES_WITHOUT_GIT)
      throw new Error(
        `${root} is not a git repository, and has over ${formatNumber(MAX_FILES_WITHOUT_GIT)} files`,
      );
  }
}

/** The files that differ between two commits, either of which may be empty. */
export function readCommitted(
  root: string,
  from: string,
  to: string,
): Map<string, { before: string; after: string }> {
  const changes = new Map<string, { before: string; after: string }>();
  if (from === to) return changes;
  const orEmpty = (commit: string): string =>
    commit || git(root, "hash-object", "-t", "tree", "--stdin").trim();
  const output = git(
    root,
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--ignore-submodules=none",
    orEmpty(from),
    orEmpty(to),
  );
  for (const [, oldMode, newMode, oldId, newId, path = ""] of output.matchAll(
    /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g,
  ))
    changes.set(path, { before: stateOf(oldMode, oldId), after: stateOf(newMode, newId) });
  return changes;
}
