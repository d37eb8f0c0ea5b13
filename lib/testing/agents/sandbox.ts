import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { agentById } from "../../agents/registry.ts";
import { writeTree } from "../../base/file-tree.ts";
import { type CliResult, cliPath, tempTree } from "../cli.ts";
import { AMP_LIST_COMMAND, ampOffline, readAmpList } from "./amp.ts";
import { assertIsolated, systemProgram } from "./isolation.ts";
import type { ListedSkill } from "./listing.ts";
import { type Conversation, type Script, ScriptedModel } from "./model.ts";
import { type DrivenAgent, RECIPES } from "./recipes.ts";
import type { TestedAgent } from "./selection.ts";
import { pinnedCommand } from "./toolchain.ts";

/** Linked one by one, because the system's folders may hold a user's own agents. */
const UTILITIES =
  `awk basename bash cat chmod cp cut date dirname echo env false find git grep gzip head id ln
  ls mkdir mktemp mv printf ps pwd readlink rg rm sed sh sleep sort stat tail tar tee test touch tr true uname wc
  which xargs`.split(/\s+/);

export interface RunOptions {
  /** The project, unless given. */
  cwd?: string;
  /** Added to the sandbox's environment. */
  env?: Record<string, string>;
  input?: string;
  /** Any other exit status throws, with the output. Zero unless given. */
  status?: number | "any";
}

export interface AskOptions extends Omit<RunOptions, "input"> {
  prompt?: string;
  /** Added to the agent's command line. */
  args?: readonly string[];
}

const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** A user's machine in small: a fresh home, a git project and a PATH with our command and the given agents. */
export class Sandbox {
  readonly #root = tempTree();
  readonly #bin = join(this.#root, "bin");
  // Spaces and accents, so that every test tries our quoting.
  readonly home = join(this.#root, "home of Zoë");
  readonly project = join(this.#root, "café app");
  readonly model = new ScriptedModel();
  /** The whole environment of everything that runs here. */
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: this.#bin,
    TMPDIR: join(this.#root, "tmp"),
    SHELL: join(this.#bin, "bash"),
    LANG: "C.UTF-8",
  };

  /**
   * With `movedHomes`, each agent's home variable points outside the home, and with `movedConfig`, `XDG_CONFIG_HOME` does.
   * All is removed when the test ends.
   */
  static async with(
    agents: readonly TestedAgent[],
    { movedHomes = false, movedConfig = false } = {},
  ): Promise<Sandbox> {
    const sandbox = new Sandbox();
    if (movedConfig) sandbox.env.XDG_CONFIG_HOME = join(sandbox.#root, "Zoë's config");
    for (const agent of agents) {
      if (agent === "amp") sandbox.addProgram(agent, pinnedCommand(agent), await ampOffline());
      else await sandbox.#addAgent(agent, movedHomes);
    }
    await sandbox.run(["git", "init", "--initial-branch=main"]);
    await sandbox.run(["git", "commit", "--allow-empty", "--message=Start"]);
    return sandbox;
  }

  private constructor() {
    assertIsolated();
    for (const folder of [this.#bin, this.project, join(this.#root, "tmp")]) mkdirSync(folder);
    for (const name of UTILITIES) symlinkSync(systemProgram(name), join(this.#bin, name));
    symlinkSync(process.execPath, join(this.#bin, "node"));
    this.addProgram("crewloop", [process.execPath, cliPath]);
    writeTree(this.home, {
      ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
      // Some agents start login shells, which would go back to the system's PATH.
      ".profile": `export PATH=${quote(this.#bin)}\n`,
    });
  }

  /** Puts `name` on the PATH. It runs `command`, with these variables added. */
  addProgram(name: string, command: readonly string[], env: Record<string, string> = {}): void {
    const variables = Object.entries(env).map(([variable, value]) => `${variable}=${value}`);
    const line = [systemProgram("env"), ...variables, ...command].map(quote).join(" ");
    writeFileSync(join(this.#bin, name), `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
  }

  /** Runs a program from the sandbox's PATH. Never use a `Sync` call instead: it would stall the model. */
  async run([program = "", ...args]: readonly string[], options: RunOptions = {}): Promise<CliResult> {
    const { cwd = this.project, input = "", status: expected = 0 } = options;
    const child = spawn(program, args, { cwd, env: { ...this.env, PWD: cwd, ...options.env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    // A program may well end without reading its input.
    child.stdin.on("error", () => {}).end(input);
    const [stdout, stderr] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    const status = child.exitCode;
    if (expected === "any" || status === expected) return { status, stdout, stderr };
    throw new Error(`${program} ${args.join(" ")} ended with ${status}:\n${stdout.slice(-4000)}\n${stderr}`);
  }

  /** Gives an agent one prompt while the model follows `script`. Returns its output and its last request. */
  async ask(
    agent: DrivenAgent,
    script: Script = [],
    { prompt = "Please begin.", args = [], ...options }: AskOptions = {},
  ): Promise<CliResult & Conversation> {
    this.model.script = script;
    const earlier = this.model.seen.length;
    const command = [agent, ...RECIPES[agent].headless.split(" "), ...args];
    const output = await this.run(command, { ...options, input: prompt });
    const last = this.model.seen.slice(earlier).at(-1);
    if (!last) throw new Error(`${agent} never asked the model:\n${output.stdout}\n${output.stderr}`);
    return { ...output, ...last };
  }

  /** The skills that an agent, started now, offers to its model. */
  async skillsOf(agent: TestedAgent, args: readonly string[] = []): Promise<ListedSkill[]> {
    if (agent === "amp") return readAmpList((await this.run(AMP_LIST_COMMAND)).stdout);
    return (await this.ask(agent, [], { args })).skills;
  }

  async #addAgent(agent: DrivenAgent, isMoved: boolean): Promise<void> {
    const { env, settings, offline } = RECIPES[agent];
    const { home } = agentById(agent);
    const url = await this.model.serve(agent);
    let folder = join(this.home, home.folder);
    if (home.followsXdg && this.env.XDG_CONFIG_HOME)
      folder = join(this.env.XDG_CONFIG_HOME, basename(home.folder));
    if (isMoved && home.variable) {
      const moved = join(this.#root, `moved ${agent}`);
      this.env[home.variable.name] = moved;
      folder = join(moved, home.variable.subfolder ?? "");
    }
    mkdirSync(folder, { recursive: true });
    writeTree(folder, settings?.(url, this.project) ?? {});
    Object.assign(this.env, env?.(url));
    this.addProgram(agent, pinnedCommand(agent), { DO_NOT_TRACK: "1", ...offline });
  }
}
