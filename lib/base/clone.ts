import { devNull } from "node:os";
import { CrewLoopError } from "./errors.ts";
import { runGitSync } from "./git.ts";

const GIT_URL = /^(?:(?:git\+)?(?:https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)/;

export interface GitAddress {
  url: string;
  /** The branch, tag or commit after `#`. */
  ref: string | undefined;
  /** The repository's name in records and messages, without any password. */
  id: string;
}

export function parseGitAddress(text: string): GitAddress | undefined {
  if (!GIT_URL.test(text)) return undefined;
  const [url = "", ref] = text.replace(/^git\+/, "").split(/#(.*)/);
  return { url, ref: ref || undefined, id: withoutSecrets(url).replace(/(?:\.git)?\/?$/, "") };
}

export function isCommit(ref: string | undefined): ref is string {
  return /^(?:[\da-f]{40}|[\da-f]{64})$/.test(ref ?? "");
}

/** A token may stand in the place of an HTTP user name, too. */
export function withoutSecrets(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, "$1").replace(/(:\/\/[^/\s:]*):[^/\s]*@/g, "$1@");
}

/** Checks out one version into an empty folder, without its history, submodules or any hook. */
export function clone({ url, ref, id }: GitAddress, dir: string): void {
  const git = (...args: string[]): void => {
    const { status, stderr, error } = runGitSync(["-c", `core.hooksPath=${devNull}`, ...args], {
      cwd: process.cwd(),
      env: process.stdin.isTTY ? {} : { GIT_TERMINAL_PROMPT: process.env.GIT_TERMINAL_PROMPT ?? "0" },
    });
    if (error) throw new CrewLoopError("git could not be started.", "Install git, or name a folder instead.");
    if (status === 0) return;
    throw new CrewLoopError(
      `git could not clone ${id}: ${withoutSecrets(stderr.trim())}`,
      "Check the URL, any #branch, #tag or #commit after it, and your access.",
    );
  };
  const version = isCommit(ref) ? ["--no-checkout"] : ref ? [`--branch=${ref}`] : [];
  git("clone", "--quiet", "--depth=1", "--config=core.autocrlf=false", ...version, "--", url, dir);
  if (!isCommit(ref)) return;
  git("-C", dir, "fetch", "--quiet", "--depth=1", "--", url, ref);
  git("-C", dir, "checkout", "--quiet", "--detach", ref);
}
