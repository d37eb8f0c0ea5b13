import { basename } from "node:path";
import picomatch from "picomatch";
import type { Crew, Power } from "./crew.ts";

/** Options that take a value and may stand before the subcommand, as in `git -C dir commit`. */
const LEADING_OPTIONS: ReadonlyMap<string, readonly string[]> = new Map([
  ["git", ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"]],
  ["gh", ["-R", "--repo", "--hostname"]],
  ["npm", ["--prefix", "-w", "--workspace", "--registry", "--tag", "--access", "--otp"]],
  ["pnpm", ["-C", "--dir", "-F", "--filter"]],
  ["yarn", ["--cwd"]],
]);

/** The power that a path belongs to. The path starts at the project's root and has forward slashes. */
export function powerForPath(crew: Pick<Crew, "powers">, path: string): Power | undefined {
  return crew.powers.find(({ write }) => write.some((pattern) => matchesPath(pattern, path)));
}

const matchers = new Map<string, (path: string) => boolean>();

/** Compiling a pattern is the dearest part of a hook call, so its plain start is tried first. */
export function matchesPath(pattern: string, path: string): boolean {
  if (pattern === "**") return true;
  if (/^[\w.-]+$/.test(pattern)) return pattern === path;
  if (!path.startsWith(/^[\w-]*(?=\/[^|]*$)/.exec(pattern)?.[0] ?? "")) return false;
  const matcher = matchers.get(pattern) ?? picomatch(pattern, { dot: true });
  matchers.set(pattern, matcher);
  return matcher(path);
}

/** The power that one simple command belongs to, given its words. */
export function powerForCommand(crew: Crew, [path = "", ...args]: readonly string[]): Power | undefined {
  const program = basename(path).replace(/\.(?:exe|cmd)$/i, "");
  const words = [program];
  const flags: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    if (words.length === 1 && LEADING_OPTIONS.get(program)?.includes(arg)) index++;
    else (arg.startsWith("-") ? flags : words).push(arg);
  }
  const matches = (pattern: string): boolean => {
    if (!pattern.includes(program) && !pattern.trimStart().startsWith("*")) return false;
    const [name = "", ...parts] = pattern.trim().split(/\s+/);
    const leading = [basename(name), ...parts.filter((part) => !part.startsWith("-"))];
    return (
      leading.every((part, index) => part === words[index] || (part === "*" && index < words.length)) &&
      parts.every((part) => !part.startsWith("-") || flags.some((flag) => isFlag(flag, part)))
    );
  };
  return crew.powers.find(({ run, except }) => run.some(matches) && !except.some(matches));
}

/** `--method=POST` is `--method`, and `-XPOST` is `-X`. */
function isFlag(written: string, flag: string): boolean {
  return written === flag || written.startsWith(flag.startsWith("--") ? `${flag}=` : flag);
}
