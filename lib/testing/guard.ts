import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { type FileTree, writeTree } from "../base/file-tree.ts";
import { packageRoot } from "../base/package.ts";
import type { Crew } from "../crew/crew.ts";
import { CREWS_FILE, formatCrews } from "../crew/installed.ts";
import { loadCrew } from "../crew/load.ts";
import { certainFacts } from "../crew/needs.ts";
import { explore } from "../crew/states.ts";
import type { LoggedEvent } from "../guard/event.ts";
import { handle } from "../guard/handle.ts";
import { readLog } from "../guard/log-reader.ts";
import { tempTree } from "./cli.ts";

export const bundledCrew: Crew = loadCrew(join(packageRoot, "skills"));

/** A repository, and a home in which a crew is installed. They stand in for the real ones until the test ends. */
export function projectWithoutSpec(
  files: FileTree = {},
  crew: Crew = bundledCrew,
  installed: string[] = Object.keys(crew.roles),
): { home: string; project: string } {
  const stored = formatCrews([{ crew, certainFacts: certainFacts(crew, explore(crew)), installed }]);
  const home = tempTree({ [`.crewloop/${CREWS_FILE}`]: stored });
  const project = tempTree(files);
  for (const name of ["HOME", "USERPROFILE", "XDG_CONFIG_HOME"]) vi.stubEnv(name, home);
  for (const name of ["CREWLOOP_HOME", "CRAFT_ROLE", "CODEX_HOME"]) vi.stubEnv(name, "");
  onTestFinished(() => void vi.unstubAllEnvs());
  execFileSync("git", ["init", "-q"], { cwd: project });
  return { home, project };
}

export const CHANGE = "specs/changes/001-fix";
/** The files that let the engineer start. */
export const SPEC: FileTree = {
  [`${CHANGE}/tasks.md`]: "- [ ] Fix it\n",
  [`${CHANGE}/.spec.yaml`]: "version: 1\n",
};

/** The same with a spec, so that work can start at the engineer. */
export function guardedProject(
  files: FileTree = {},
  crew?: Crew,
  installed?: string[],
): { home: string; project: string } {
  return projectWithoutSpec({ ...SPEC, ...files }, crew, installed);
}

/** A guarded project whose files are committed on `main`, and pushed to a remote on disk. */
export function guardedRepository(
  files: FileTree,
  crew: Crew = bundledCrew,
): { home: string; project: string } {
  const { home, project } = projectWithoutSpec(files, crew);
  writeTree(home, { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[core]\neditor = true\n" });
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  shell(
    project,
    `git checkout -qb main && git add -A && git commit -qm Start && git init -q --bare --template= ~/remote.git && git remote add origin ~/remote.git && git push -qu origin main`,
  );
  return { home, project };
}

/** Runs a command that no hook sees, as the person would. */
export function shell(cwd: string, command: string): string {
  return execFileSync("bash", ["-c", command], { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

export function loggedEvents(): LoggedEvent[] {
  return [...readLog()].flatMap(({ events }) => events);
}

let calls = 0;

/** Plays one conversation in Claude Code's payloads, which Codex shares. A tool call gives its refusal, if any. */
export class Chat {
  private readonly context: object;
  private readonly agent: string;
  private readonly cwd: string;

  constructor(cwd: string, agent: string = "claude", extra: object = {}) {
    this.agent = agent;
    this.cwd = cwd;
    this.context = { session_id: "chat", cwd, ...extra };
  }

  send(event: string, fields: object = {}): string | undefined {
    return handle(this.agent, event, { ...this.context, ...fields }).deny;
  }

  say(prompt: string): void {
    this.send("UserPromptSubmit", { prompt });
  }

  use(tool: string, input: object, response: unknown = "", perform?: () => void): string | undefined {
    const call = { tool_name: tool, tool_input: input, tool_use_id: `call_${calls++}` };
    const refusal = this.send("PreToolUse", call);
    if (refusal) return refusal;
    perform?.();
    return this.send("PostToolUse", { ...call, tool_response: response });
  }

  /** Like `run`, but a command that is allowed really runs. It may fail. */
  exec(command: string): string | undefined {
    return this.use("Bash", { command }, "", () => spawnSync("bash", ["-c", command], { cwd: this.cwd }));
  }

  /** Really writes the review's verdict, with a file tool. */
  verdict(verdict: "pass" | "fail"): string | undefined {
    const [path, content] = [`${CHANGE}/.spec.yaml`, `version: 1\nreview: ${verdict}\n`];
    const write = (): void => void writeTree(this.cwd, { [path]: content });
    if (this.agent === "claude") return this.use("Write", { file_path: path, content }, "", write);
    return this.use(
      "apply_patch",
      { command: `*** Begin Patch\n*** Update File: ${path}\n+review: ${verdict}\n*** End Patch` },
      "",
      write,
    );
  }

  run(command: string, output?: string): string | undefined {
    return this.use("Bash", { command }, output);
  }

  write(path: string): string | undefined {
    if (this.agent === "claude") return this.use("Write", { file_path: path, content: "text" });
    return this.use("apply_patch", {
      command: `*** Begin Patch\n*** Update File: ${path}\n+text\n*** End Patch`,
    });
  }

  /** Loads each in turn, as far as the first refusal. `pass` and `fail` write that verdict instead. */
  load(...skills: string[]): string | undefined {
    for (const skill of skills) {
      const refusal =
        skill === "pass" || skill === "fail"
          ? this.verdict(skill)
          : this.agent === "claude"
            ? this.use("Skill", { skill })
            : this.run(`sed -n '1,200p' ~/.agents/skills/${skill}/SKILL.md`);
      if (refusal) return refusal;
    }
    return undefined;
  }
}
