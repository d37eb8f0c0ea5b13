import { createHash, randomUUID } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { CrewLoopError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { code, count, formatNumber } from "../../base/words.ts";
import { findCredentials } from "../../secrets/credentials.ts";
import { isSecretFile } from "../../secrets/files.ts";
import { ROUTINE_LIMITS } from "./limits.ts";
import { allowsPath, type Policy } from "./policy.ts";
import { type Connection, ProviderError } from "./providers/connection.ts";
import { GitError, type GitOptions, git, httpStatusOf } from "./providers/git.ts";
import {
  type ChangeReview,
  type FileChange,
  type FileVersion,
  reviewChange,
} from "./review/change-review.ts";

export interface Snapshot {
  base_sha: string;
  head_sha: string;
  tree_sha: string;
  change_review: ChangeReview;
}

type Entry = Record<"path" | "oldMode" | "newMode" | "oldBlob" | "newBlob", string>;

const RAW = ["--raw", "-z", "--no-renames", "--no-abbrev"];
const RAW_ENTRY = /:(?<oldMode>\d+) (?<newMode>\d+) (?<oldBlob>\w+) (?<newBlob>\w+) \w\0(?<path>[^\0]+)\0/g;
const entriesOf = (listing: string): Entry[] =>
  [...listing.matchAll(RAW_ENTRY)].map(({ groups }) => groups as Entry);

const AUTHOR = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "CrewLoop"],
    [`GIT_${role}_EMAIL`, "routine@crewloop.invalid"],
  ]),
);

export const NOTHING_CHANGED = "Nothing has changed.";

/** Where an occurrence's agent runs. */
export const agentFolder = (folder: string): string => join(folder, "agent");

/**
 * One occurrence's copy of the repository. The agent gets a clone with no remote. The server keeps a store of its own,
 * and reads only the clone's files, never its `.git`.
 */
export class Repository {
  readonly worktree: string;
  readonly #store: string;
  readonly #policy: Policy;

  constructor(folder: string, policy: Policy) {
    this.worktree = join(agentFolder(folder), "repository");
    this.#store = join(folder, "store.git");
    this.#policy = policy;
  }

  /** Starts afresh from the base branch's head, and gives that commit. */
  async prepare(remote: Connection): Promise<string> {
    for (const folder of [this.#store, this.worktree]) rmSync(folder, { recursive: true, force: true });
    mkdirSync(this.#store, { recursive: true });
    await this.#git(["init", "--bare", "--template="]);
    const refspec = `refs/heads/${this.#policy.base_branch}:refs/heads/work`;
    await this.#git(["fetch", "--depth=1", "--no-tags", this.#urlAt(remote), refspec], { remote });
    await git(["clone", "--no-local", "--template=", "--branch=work", this.#store, this.worktree], {
      cwd: this.#store,
    });
    await git(["config", "--file", join(this.worktree, ".git/config"), "--remove-section", "remote.origin"], {
      cwd: this.#store,
    });
    return this.#git(["rev-parse", "refs/heads/work"]);
  }

  /** Commits the worktree's files as they are now, in the store. Later edits do not reach that commit. */
  async snapshot(base_sha: string, message: string): Promise<Snapshot> {
    const tree_sha = await this.#writeTree(base_sha);
    const changes = await this.#changes(base_sha, tree_sha);
    if (changes.length === 0)
      throw new CrewLoopError(NOTHING_CHANGED, `Edit the files in ${this.worktree}, or finish.`);
    const head_sha = await this.#git(["commit-tree", tree_sha, "-p", base_sha], {
      input: `${message}\n`,
      env: AUTHOR,
    });
    return { base_sha, head_sha, tree_sha, change_review: reviewChange(changes, this.#policy) };
  }

  /** The empty lease makes the remote refuse a branch that exists. */
  async pushNewBranch(remote: Connection, commit: string, branch: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const args = [
      "push",
      "--porcelain",
      `--force-with-lease=${ref}:`,
      this.#urlAt(remote),
      `${commit}:${ref}`,
    ];
    await this.#git(args, { remote }).catch((error: Error) => {
      const [rejection] =
        (error instanceof GitError && /\[(?:remote )?rejected\].*/.exec(error.stdout)) || [];
      throw new ProviderError(
        [error.message, rejection].filter(Boolean).join("\n"),
        remote,
        rejection ? 409 : httpStatusOf(error),
      );
    });
  }

  /** The files within the policy that differ from a commit's. */
  async editedSince(commit: string): Promise<string[]> {
    if (!existsSync(this.worktree)) return [];
    return this.#withEdits(commit, async (paths) => paths.filter((path) => allowsPath(this.#policy, path)));
  }

  /** A file of a commit, unless it is missing or too large. */
  async fileAt(commit: string, path: string): Promise<Buffer | undefined> {
    const content = await git(["cat-file", "blob", `${commit}:${path}`], this.#inStore()).catch(
      () => undefined,
    );
    return content && content.length <= LIMITS.fileBytes ? content : undefined;
  }

  /** Avoids `git add`, which runs git inside a submodule, under whatever configuration it finds there. */
  async #writeTree(base: string): Promise<string> {
    if (!existsSync(this.worktree)) throw new CrewLoopError("The worktree is gone.", "Finish, and say so.");
    return this.#withEdits(base, async (paths, options) => {
      this.#assertUploadable(paths);
      const input = paths.map((path) => `${path}\0`).join("");
      await this.#git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
        ...options,
        input,
      });
      return this.#git(["write-tree"], options);
    });
  }

  /** Gives `work` the paths that differ from `base`, and the options for a temporary index of that commit. */
  async #withEdits<Outcome>(
    base: string,
    work: (paths: string[], options: GitOptions) => Promise<Outcome>,
  ): Promise<Outcome> {
    const index = join(this.#store, `index-${randomUUID()}`);
    const options = { cwd: this.worktree, env: { GIT_WORK_TREE: this.worktree, GIT_INDEX_FILE: index } };
    try {
      await this.#git(["read-tree", base], options);
      const listing = await this.#git(["diff", ...RAW, "--ignore-submodules=all"], options);
      const edited = entriesOf(listing).filter((entry) => !this.#isUntouched(entry));
      const added = await this.#git(["ls-files", "-z", "--others", "--exclude-standard"], options);
      const paths = [...edited.map(({ path }) => path), ...added.split("\0").filter(Boolean)];
      return await work(paths, options);
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** Git calls a file changed if it was committed with CRLF and `.gitattributes` would now convert it. */
  #isUntouched({ path, oldMode, newMode, oldBlob }: Entry): boolean {
    const file = join(this.worktree, path);
    const stats = oldMode === newMode ? lstatSync(file) : undefined;
    if (!stats?.isFile() || stats.size > ROUTINE_LIMITS.uploadBytes) return false;
    return (
      createHash("sha1").update(`blob ${stats.size}\0`).update(readFileSync(file)).digest("hex") === oldBlob
    );
  }

  #assertUploadable(paths: string[]): void {
    const refuse = (message: string): never => {
      throw new CrewLoopError(message, "Undo that part of the change, and upload again.");
    };
    if (paths.length > ROUTINE_LIMITS.files)
      refuse(`The change has ${count(paths.length, "file")}, and the limit is ${ROUTINE_LIMITS.files}.`);
    let bytes = 0;
    for (const path of paths) {
      if (!allowsPath(this.#policy, path)) refuse(`${code(path)} is outside \`allowed_paths\`.`);
      const stats = lstatSync(join(this.worktree, path), { throwIfNoEntry: false });
      if (stats && !stats.isFile()) refuse(`${code(path)} is not a regular file.`);
      if (stats && isSecretFile(basename(path)))
        refuse(`${code(path)} is a kind of file that holds secrets.`);
      bytes += stats?.size ?? 0;
    }
    if (bytes > ROUTINE_LIMITS.uploadBytes)
      refuse(
        `The changed files have ${count(bytes, "byte")}, and the limit is ${formatNumber(ROUTINE_LIMITS.uploadBytes)}.`,
      );
  }

  async #changes(base: string, tree: string): Promise<FileChange[]> {
    const listing = await this.#git(["diff-tree", "-r", ...RAW, base, tree]);
    const changes: FileChange[] = [];
    for (const { path, oldMode, newMode, oldBlob, newBlob } of entriesOf(listing)) {
      const [before, after] = await Promise.all([
        this.#version(oldBlob, oldMode),
        this.#version(newBlob, newMode),
      ]);
      if (after?.content && addsCredential(before?.content, after.content))
        throw new CrewLoopError(`${code(path)} has a new credential.`, "Remove it, and upload again.");
      for (const version of [before, after])
        if (version?.content && version.content.length > LIMITS.fileBytes) version.content = undefined;
      changes.push({ path, before, after });
    }
    return changes;
  }

  async #version(blob: string, mode: string): Promise<FileVersion | undefined> {
    if (Number(mode) === 0) return undefined;
    return {
      blob,
      mode,
      content: await git(["cat-file", "blob", blob], this.#inStore()).catch(() => undefined),
    };
  }

  #urlAt({ url }: Connection): string {
    return `${url}/${this.#policy.repository}.git`;
  }

  #inStore(options: Partial<GitOptions> = {}): GitOptions {
    return { cwd: this.#store, ...options, env: { ...options.env, GIT_DIR: this.#store } };
  }

  async #git(args: string[], options?: Partial<GitOptions>): Promise<string> {
    return String(await git(args, this.#inStore(options))).replace(/\n$/, "");
  }
}

function addsCredential(before: Buffer | undefined, after: Buffer): boolean {
  const text = String(after);
  return findCredentials(text).some(({ start, end }) => !before?.includes(text.slice(start, end)));
}
