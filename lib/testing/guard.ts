import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { FileTree } from "../base/file-tree.ts";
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
export function guardedProject(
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

export function loggedEvents(): LoggedEvent[] {
  return [...readLog()].flatMap(({ events }) => events);
}

let calls = 0;

/** Plays one conversation in Claude Code's payloads, which Codex shares. A tool call gives its refusal, if any. */
export class Chat {
  private readonly context: object;
  private readonly agent: string;

  constructor(cwd: string, agent: string = "claude", extra: object = {}) {
    this.agent = agent;
    this.context = { session_id: "chat", cwd, ...extra };
  }

  send(event: string, fields: object = {}): string | undefined {
    return handle(this.agent, event, { ...this.context, ...fields }).deny;
  }

  say(prompt: string): void {
    this.send("UserPromptSubmit", { prompt });
  }

  use(tool: string, input: object, response: unknown = ""): string | undefined {
    const call = { tool_name: tool, tool_input: input, tool_use_id: `call_${calls++}` };
    return this.send("PreToolUse", call) ?? this.send("PostToolUse", { ...call, tool_response: response });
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

  /** Loads each in turn, as far as the first refusal. */
  load(...skills: string[]): string | undefined {
    for (const skill of skills) {
      const refusal =
        this.agent === "claude"
          ? this.use("Skill", { skill })
          : this.run(`sed -n '1,200p' ~/.agents/skills/${skill}/SKILL.md`);
      if (refusal) return refusal;
    }
    return undefined;
  }
}
