import { existsSync } from "node:fs";
import { programOf, readArguments } from "./options.ts";
import { locate } from "./paths.ts";

export interface GitCall {
  subcommand: string;
  args: string[];
  /** The values of `-C`, in order. */
  folders: string[];
  /** An option says where the repository is, so the folder does not. */
  namesRepository: boolean;
}

/** The parts of a git command. Nothing for any other program. */
export function readGit([program = "", ...words]: readonly string[]): GitCall | undefined {
  if (programOf(program) !== "git") return undefined;
  const { operands, has } = readArguments(words, "-C -c --git-dir --work-tree --namespace", true);
  const [subcommand = "", ...args] = operands;
  const options = words.slice(0, words.length - operands.length);
  const folders = options.filter((_, index) => options[index - 1] === "-C");
  return { subcommand, args, folders, namesRepository: has("--git-dir", "--work-tree") };
}

/** The folder in which git looks for its repository. */
export function gitFolder(git: GitCall, cwd: string | undefined): string | undefined {
  if (git.namesRepository) return undefined;
  return git.folders.reduce<string | undefined>((from, folder) => locate(folder, from), cwd);
}

/** `git checkout` restores files or switches branch. This puts `--` before files, and only there, to tell which. */
export function withFilesMarked(words: string[], cwd: string | undefined): string[] {
  const git = readGit(words);
  if (git?.subcommand !== "checkout") return words;
  if (git.args.includes("--")) return words.at(-1) === "--" ? words.slice(0, -1) : words;
  if (git.args.some((arg) => /^(?:-[bBt]|--orphan|--track|--detach)$/.test(arg))) return words;
  const isFile = (arg: string): boolean =>
    !arg.startsWith("-") && existsSync(locate(arg, gitFolder(git, cwd)) ?? "");
  const first = git.args.findIndex(isFile);
  return first < 0 ? words : words.toSpliced(words.length - git.args.length + first, 0, "--");
}
