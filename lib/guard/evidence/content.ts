// Noting the content of a work tree, and finding what has changed since. A note is a commit plus the files that
// differed from it, so both take one `git status`, and neither writes to the repository.

import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../base/errors.ts";
import type { Power } from "../../crew/crew.ts";
import { powerForPath } from "../../crew/powers.ts";
import { isSameRepository } from "../repository.ts";
import { git, readCommitted, readStatus } from "./status.ts";
import { withoutVersion } from "./version.ts";

/** A larger file is known by its size and time, since reading it could outlast the hook. */
const MAX_HASHED_BYTES = 32 * 1024 * 1024;

/** How much of a file a fact depends on. */
export type Coverage = (path: string) => "all" | "all-but-version" | undefined;

export interface Content {
  commit: string;
  /** Each path that differed from the commit, with its state on disk. */
  files: [path: string, state: string][];
}

export interface Differences {
  /** On disk, these are not what was noted. */
  changed: string[];
  /** The index has a third version of these: neither HEAD's nor the noted one. */
  staged: string[];
  /** HEAD has another version of these than the noted one. */
  uncommitted(): string[];
  untracked: Set<string>;
  /** The files that commits have changed since the note. */
  committed: string[];
}

export function coverageOf(powers: Power[], fact: string): Coverage {
  const whole = { powers: powers.filter(({ versionOnly }) => !versionOnly) };
  return (path) => {
    const power = powerForPath({ powers }, path);
    if (power?.voids.includes(fact)) return "all";
    return power?.versionOnly && powerForPath(whole, path)?.voids.includes(fact)
      ? "all-but-version"
      : undefined;
  };
}

export function noteContent(root: string, covers: Coverage): Content {
  const { head, files } = readStatus(root);
  const states = new FileStates(root, covers, head);
  return { commit: head, files: [...files.keys()].filter(covers).map((path) => [path, states.onDisk(path)]) };
}

export function compareContent(root: string, covers: Coverage, note: Content): Differences {
  const { head, files } = readStatus(root);
  const commits = readCommitted(root, note.commit, head);
  const states = new FileStates(root, covers, note.commit);
  const noted = new Map(note.files);
  const wanted = (path: string): string =>
    noted.get(path) ?? states.inGit(path, commits.get(path)?.before ?? files.get(path)?.head);
  const current = (path: string): string => {
    // A noted file is read from disk again: git may store it with other line ends, or through a filter.
    if (noted.has(path)) return states.onDisk(path);
    const file = files.get(path);
    return file?.isEdited
      ? states.onDisk(path, file.mode)
      : states.inGit(path, file?.index ?? commits.get(path)?.after);
  };
  const paths = [...new Set([...noted.keys(), ...files.keys(), ...commits.keys()])].filter(covers).sort();
  const differsIn =
    (place: "head" | "index") =>
    (path: string): boolean => {
      const file = files.get(path);
      // A submodule is checked on disk only, since git stores just its commit.
      if (file?.index.startsWith("160000")) return false;
      if (!file || (place === "index" && (!file.isEdited || file.index === file.head))) return false;
      return states.inGit(path, file[place]) !== wanted(path);
    };
  return {
    changed: paths.filter((path) => current(path) !== wanted(path)),
    staged: paths.filter(differsIn("index")),
    uncommitted: () => paths.filter(differsIn("head")),
    untracked: new Set(paths.filter((path) => files.get(path)?.index === "")),
    committed: [...commits.keys()],
  };
}

/** Gives a file the state that git would give it, except that a manifest's version does not count. */
class FileStates {
  readonly #root: string;
  readonly #covers: Coverage;
  readonly #algorithm: string;

  constructor(root: string, covers: Coverage, commit: string) {
    this.#root = root;
    this.#covers = covers;
    this.#algorithm = commit.length === 64 ? "sha256" : "sha1";
  }

  inGit(path: string, state: string = ""): string {
    const [mode = "", id = ""] = state.split(" ");
    if (!mode.startsWith("100") || this.#covers(path) === "all") return state;
    return this.#manifest(path, mode, git(this.#root, "cat-file", "blob", id));
  }

  onDisk(path: string, knownMode?: string): string {
    const file = join(this.#root, path);
    const stats = unlessMissing(() => lstatSync(file));
    if (stats?.isSymbolicLink()) return this.#blob("120000", readlinkSync(file, "buffer"));
    // A submodule counts with all that is in it. Another work tree of this repository has notes of its own.
    if (stats?.isDirectory() && existsSync(join(file, ".git")) && !isSameRepository(file, this.#root))
      return this.#blob("160000", Buffer.from(JSON.stringify(noteContent(file, () => "all"))));
    if (!stats?.isFile()) return "";
    const mode = knownMode ?? (stats.mode & 0o100 ? "100755" : "100644");
    if (stats.size > MAX_HASHED_BYTES) return `${mode} ${stats.size}@${stats.mtimeMs}`;
    const bytes = readFileSync(file);
    return this.#covers(path) === "all"
      ? this.#blob(mode, bytes)
      : this.#manifest(path, mode, bytes.toString());
  }

  #manifest(path: string, mode: string, text: string): string {
    return this.#blob(mode, Buffer.from(withoutVersion(path, text)));
  }

  #blob(mode: string, bytes: Buffer): string {
    // Loaded here, because most hook calls hash nothing.
    const hash = process.getBuiltinModule("node:crypto").createHash(this.#algorithm);
    return `${mode} ${hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex")}`;
  }
}
