// Starts installed commands in the ways that docs/hooks.md lists.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../agents/program.ts";
import { agentById } from "../../agents/registry.ts";
import { Machine } from "../../testing/install.ts";
import type { Diagnosis } from "../doctor.ts";
import { hookCommand } from "./command.ts";

type Reply = { status: number | null; stdout: string };
type Start = (machine: Machine, command: string, payload: string) => Reply;

/** The tests of a shell that is not installed are reported as skipped. `.ci/run` installs them all. */
const pathOf = (shell: string): string => findProgram([shell]) ?? "";
const PWSH = pathOf("pwsh");

function run(machine: Machine, [program = "", ...args]: string[], input = ""): Reply {
  const env = { ...machine.env, POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
  const { status, stdout } = spawnSync(program, args, { cwd: machine.path("project"), env, input });
  return { status, stdout: String(stdout ?? "").trim() };
}

const onStdin =
  (shell: string): Start =>
  (machine, command, payload) =>
    run(machine, [shell, "-c", command], payload);

const asHereDocument =
  (shell: string): Start =>
  (machine, command, payload) =>
    run(machine, [shell, "-c", `${command} <<'CURSOR_HOOK_EOF'\n${payload}\nCURSOR_HOOK_EOF`]);

const asHereString: Start = (machine, command, payload) =>
  run(machine, [PWSH, "-NoProfile", "-Command", `@'\n${payload}\n'@ | & ${command}`]);

/** A model of `cmd /c` with each `"` escaped: quotes hide `||` from cmd, and reach the program as text that holds no word together. */
const withLiteralQuotes: Start = (machine, command, payload) => {
  let reply: Reply = { status: 1, stdout: "" };
  for (const part of command.match(/(?:"[^"]*"|[^|"])+/g) ?? []) {
    const words = part.trim().split(" ");
    const echoed = words.slice(1).join(" ").replaceAll('"', '\\"');
    reply = words[0] === "echo" ? { status: 0, stdout: echoed } : run(machine, words, payload);
    if (reply.status === 0) break;
  }
  return reply;
};

const fileOf = (id: string, scope: string): string => {
  const { home, hookSettings } = agentById(id);
  return scope === "project" ? `project/${hookSettings.project}` : `home/${home.folder}/${hookSettings.user}`;
};

const install = (machine: Machine, id: string, scope: string) =>
  machine.run("install --skill engineer --agent", id, ...(scope === "project" ? ["--project"] : []));

function installed(id: string, scope: string): Machine {
  const machine = new Machine();
  machine.write({ "project/specs/changes/001-fix/tasks.md": "" });
  mkdirSync(machine.path("bin"));
  symlinkSync(process.execPath, machine.path("bin/node"));
  expect(install(machine, id, scope).status).toBe(0);
  return machine;
}

/** The installed command for each event. */
function commandsOf(machine: Machine, id: string, scope: string): Record<string, string> {
  const { hooks, crewloop } = JSON.parse(machine.read(fileOf(id, scope)));
  const events: [string, { command?: string; hooks?: { command: string }[] }[]][] = Object.entries(
    hooks ?? crewloop,
  );
  return Object.fromEntries(events.map(([event, [entry]]) => [event, (entry.hooks?.[0] ?? entry).command]));
}

const SKILL = ".agents/skills/engineer/SKILL.md";
const COMMIT = 'git commit -m "`id` $HOME é"';

/** Payloads that load the engineer, and then commit. */
const CALLS: Record<string, (project: string) => object[]> = {
  cursor: (project) =>
    [
      { tool_name: "Read", tool_input: { file_path: SKILL } },
      { tool_name: "Shell", tool_input: { command: COMMIT } },
    ].map((call) => ({ ...call, conversation_id: "c", cursor_version: "3", workspace_roots: [project] })),
  agy: (project) =>
    [
      { name: "view_file", args: { AbsolutePath: `${project}/${SKILL}` } },
      { name: "run_command", args: { CommandLine: COMMIT } },
    ].map((toolCall) => ({ toolCall, conversationId: "c", workspacePaths: [project] })),
  qwen: (cwd) =>
    [
      { tool_name: "skill", tool_input: { skill: "engineer" } },
      { tool_name: "run_shell_command", tool_input: { command: COMMIT } },
    ].map((call) => ({ ...call, session_id: "s", cwd })),
};

const tryCommit = (machine: Machine, id: string, start: Start, command: string): Reply =>
  CALLS[id](machine.path("project"))
    .map((payload) => start(machine, command, JSON.stringify(payload)))
    .at(-1) as Reply;

const REFUSED = { status: 0, stdout: expect.stringMatching(/^\{.*"deny".*git commit.*\}$/) };
const SILENT = { status: 0, stdout: "" };
const remove = (machine: Machine, path: string) => rmSync(machine.path(path), { recursive: true });

function problemsOf(machine: Machine) {
  const { agents, problems }: Diagnosis = JSON.parse(machine.run("doctor --format json").stdout);
  return [...agents.flatMap((agent) => agent.problems), ...problems];
}

describe("Cursor", () => {
  const HOOKS = [
    ["cursor", "user", "preToolUse"],
    ["cursor", "project", "preToolUse"],
    ["claude", "user", "PreToolUse"],
  ];

  describe.each(["sh", "bash", "zsh"])("in %s", (name) => {
    const shell = pathOf(name);

    test.runIf(shell).each(HOOKS)(
      "is guarded by the hook of %s in %s scope, and free without CrewLoop",
      (id, scope, event) => {
        for (const start of [asHereDocument(shell), onStdin(shell)]) {
          const machine = installed(id, scope);
          const command = commandsOf(machine, id, scope)[event];
          expect(tryCommit(machine, "cursor", start, command)).toEqual(REFUSED);
          remove(machine, "home/.crewloop");
          expect(tryCommit(machine, "cursor", start, command)).toEqual(SILENT);
        }
      },
    );

    test.runIf(shell)("is guarded once the Node that installed the hooks has gone", () => {
      const machine = installed("cursor", "user");
      const command = commandsOf(machine, "cursor", "user").preToolUse.replace(
        process.execPath,
        "/gone/node",
      );
      expect(tryCommit(machine, "cursor", asHereDocument(shell), command)).toEqual(REFUSED);
    });
  });

  test.runIf(PWSH).each([
    ["cursor", "preToolUse"],
    ["claude", "PreToolUse"],
  ])("in PowerShell is guarded by a project's hook of %s", (id, event) => {
    const machine = installed(id, "project");
    expect(tryCommit(machine, "cursor", asHereString, commandsOf(machine, id, "project")[event])).toEqual(
      REFUSED,
    );
  });

  test("leaves no fault behind when it gives a project's hook of Claude Code no payload", () => {
    const machine = installed("claude", "project");
    const command = commandsOf(machine, "claude", "project").PreToolUse;
    const hasFault = (env: object) => {
      Object.assign(machine.env, env);
      expect(tryCommit(machine, "cursor", asHereDocument("/bin/sh"), command)).toEqual(SILENT);
      return problemsOf(machine).some(({ check }) => check === "hook-fault");
    };
    expect(hasFault({ CURSOR_VERSION: "3" })).toBe(false);
    expect(hasFault({ CURSOR_VERSION: "" })).toBe(true);
  });
});

describe("where quotes may be passed on as text,", () => {
  const STARTS: [string, Start][] = [
    ["cmd", withLiteralQuotes],
    ["sh", onStdin(pathOf("sh"))],
    ["bash", onStdin(pathOf("bash"))],
  ];

  function userCommandOnWindows(id: string): string {
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
    onTestFinished(() => platform.mockRestore());
    const command = hookCommand(agentById(id), "PreToolUse", { state: "" });
    platform.mockRestore();
    return command;
  }

  describe.each(STARTS)("in %s", (name, start) => {
    test.each(["agy", "qwen"])("a project's hook guards %s", (id) => {
      const machine = installed(id, "project");
      expect(tryCommit(machine, id, start, commandsOf(machine, id, "project").PreToolUse)).toEqual(REFUSED);
    });

    test.for(["home/.crewloop", "bin/node"])(
      "AGY gets JSON for every event without %s",
      (missing, { skip }) => {
        skip(
          name === "cmd" && missing === "bin/node" && !PWSH,
          "PowerShell gives this reply, and is not installed",
        );
        const machine = installed("agy", "project");
        const { Stop, PreToolUse, PostToolUse, PreInvocation } = commandsOf(machine, "agy", "project");
        remove(machine, missing);
        if (PWSH && name === "cmd") symlinkSync(PWSH, machine.path("bin/powershell"));
        expect(
          [PreToolUse, PostToolUse, PreInvocation, Stop].map((command) => start(machine, command, "")),
        ).toEqual(['{"decision":"ask"}', "{}", "{}", "{}"].map((stdout) => ({ status: 0, stdout })));
      },
    );
  });

  test("the user's hook guards AGY on Windows", () => {
    const machine = installed("agy", "user");
    expect(tryCommit(machine, "agy", withLiteralQuotes, userCommandOnWindows("agy"))).toEqual(REFUSED);
  });
});

describe("hooks that 0.1.0 wrote", () => {
  function withOldHooks(id: string, scope: string): Machine {
    const machine = installed(id, scope);
    const old = readFileSync(new URL(`fixtures/0.1.0-${id}-${scope}.json`, import.meta.url), "utf8");
    machine.write({ [fileOf(id, scope)]: old });
    return machine;
  }
  const brokenHooks = (machine: Machine) =>
    problemsOf(machine).filter(({ check }) => check === "broken-hooks");

  test.each([
    ["cursor", "user", "allow every tool call"],
    ["cursor", "project", "allow every tool call"],
    ["claude", "user", "allow every tool call"],
    ["agy", "project", "cannot start"],
    ["qwen", "project", "cannot start"],
  ])("for %s in %s scope are reported, replaced and removed", (id, scope, effect) => {
    const updated = withOldHooks(id, scope);
    updated.write({ "home/.cursor/cli-config.json": "{}" });
    expect(brokenHooks(updated)).toMatchObject([
      { severity: "error", message: expect.stringContaining(effect) },
    ]);
    install(updated, id, scope);
    expect(brokenHooks(updated)).toEqual([]);
    const fresh = installed(id, scope);
    expect(updated.read(fileOf(id, scope))).toBe(
      fresh.read(fileOf(id, scope)).replaceAll(fresh.root, updated.root),
    );

    const removed = withOldHooks(id, scope);
    expect(removed.run(scope === "project" ? "uninstall --project" : "uninstall").status).toBe(0);
    expect(existsSync(removed.path(fileOf(id, scope)))).toBe(false);
  });

  test("for Claude Code are sound on a machine without Cursor", () => {
    expect(brokenHooks(withOldHooks("claude", "user"))).toEqual([]);
  });

  test.each(["opencode", "amp"])(
    "for %s outside XDG_CONFIG_HOME are reported, added there and removed",
    (id) => {
      const machine = installed(id, "user");
      machine.env.XDG_CONFIG_HOME = machine.path("config");
      const plugin = machine.path(`config/${id}/${agentById(id).hookSettings.user}`);
      expect(problemsOf(machine).map(({ check }) => check)).toContain("no-hooks");
      install(machine, id, "user");
      expect(existsSync(plugin)).toBe(true);
      machine.run("uninstall");
      expect([plugin, machine.path(fileOf(id, "user"))].filter(existsSync)).toEqual([]);
    },
  );
});
