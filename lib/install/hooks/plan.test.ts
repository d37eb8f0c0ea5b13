import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { expect, test } from "vitest";
import { AGENT_IDS } from "../../agents/agent.ts";
import { Machine, SOURCE } from "../../testing/install.ts";

const SETTINGS = "home/.claude/settings.json";
const ENTRY = "home/.crewloop/hook.cjs";
const INSTALL = "install --skill engineer --agent";
const fixture = (name: string) => readFileSync(join(import.meta.dirname, "fixtures", name), "utf8");

function hookedFiles(machine: Machine, folder: string): string[] {
  return Object.entries(machine.snapshot(folder))
    .filter(([, text]) => text.includes("crewloop-hook"))
    .map(([path]) => path);
}

test.each([
  ["claude-trailing-comma.json", "claude", SETTINGS, '"permissions": { "deny": ["Read(./drafts/**)"] },\n'],
  ["claude-foreign-hook.json", "claude", SETTINGS, '"command": "echo welcome back"'],
  ["kimi-empty-hooks.toml", "kimi", "home/.kimi-code/config.toml", "compact = true # small screen"],
])("%s keeps what the user wrote, and is restored", (name, agent, path, kept) => {
  const machine = new Machine({ [path]: fixture(name) });

  expect(machine.run(INSTALL, agent).status).toBe(0);
  expect(machine.read(path)).toContain(kept);
  expect(machine.read(path)).toContain(`crewloop-hook ${agent} PreToolUse`);
  if (agent === "kimi")
    expect(getStaticTOMLValue(parseTOML(machine.read(path)))).toHaveProperty("hooks.length", 8);

  const installed = machine.snapshot();
  expect(machine.run(INSTALL, agent).stdout).not.toContain("Wrote");
  expect(machine.snapshot()).toEqual(installed);

  machine.run("uninstall");
  expect(machine.read(path)).toBe(fixture(name));
});

test.each([
  [
    "home",
    [],
    ".claude/settings.json .codex/hooks.json .config/amp/plugins/crewloop.ts .config/opencode/plugins/crewloop.js .copilot/hooks/crewloop.json .cursor/hooks.json .gemini/config/hooks.json .gemini/settings.json .kimi-code/config.toml .pi/agent/extensions/crewloop.js .qwen/settings.json",
  ],
  [
    "project",
    ["--project"],
    ".agents/hooks.json .amp/plugins/crewloop.ts .claude/settings.json .codex/hooks.json .cursor/hooks.json .gemini/settings.json .github/hooks/crewloop.json .opencode/plugins/crewloop.js .pi/extensions/crewloop.js .qwen/settings.json",
  ],
])("all agents get hooks in the %s, and uninstalling leaves no trace", (folder, flags, files) => {
  const machine = new Machine({ "home/.crewloop/keep": "" });
  const before = machine.snapshot();

  const dry = machine.run(INSTALL, AGENT_IDS.join(), "--dry-run", ...flags);
  for (const file of files.split(" ")) expect(dry.stdout).toContain(`${file}: hooks for`);
  expect(machine.snapshot()).toEqual(before);

  const { stdout, status } = machine.run(INSTALL, AGENT_IDS.join(), ...flags);
  expect(status).toBe(0);
  expect(hookedFiles(machine, folder).sort()).toEqual(files.split(" "));
  expect(stdout.match(/^.*(?= skips these hooks)/gm)).toEqual(
    folder === "home" ? ["Codex"] : ["Codex", "Pi", "Copilot CLI", "Gemini CLI", "Cursor"],
  );
  expect(stdout.includes("Kimi Code does not support project hooks")).toBe(folder === "project");
  expect(JSON.stringify(machine.snapshot("project"))).not.toContain(machine.root);

  machine.run("uninstall", ...flags);
  expect(machine.snapshot()).toEqual(before);
});

test.each([`${INSTALL} claude --no-hooks`, "install --target out", "install --agent claude --from ../src"])(
  "`%s` adds no hooks",
  (command) => {
    const machine = new Machine(SOURCE);
    expect(machine.run(command).status).toBe(0);
    expect(hookedFiles(machine, ".")).toEqual([]);
    expect(existsSync(machine.path(ENTRY))).toBe(false);
  },
);

test("hooks stay while the agent has a role, whatever happens to its other skills", () => {
  const machine = new Machine(SOURCE);
  machine.run(INSTALL, "claude", "--skill", "reviewer");
  machine.run("install --agent claude --from ../src");
  machine.run("uninstall --skill engineer");
  expect(hookedFiles(machine, "home")).toEqual([".claude/settings.json"]);
  machine.run("uninstall --skill reviewer");
  expect(hookedFiles(machine, "home")).toEqual([]);
});

test("a file that cannot be parsed is left alone, and the rest goes on", () => {
  const broken = '{\n  "theme": "dark"\n  "model": "x"\n}\n';
  const machine = new Machine({ [SETTINGS]: broken });

  const { status, stdout } = machine.run(INSTALL, "claude,codex");

  expect(status).toBe(1);
  expect(stdout).toContain("Skipped the hooks for Claude Code: ~/.claude/settings.json:3: ");
  expect(machine.read(SETTINGS)).toBe(broken);
  expect(hookedFiles(machine, "home")).toEqual([".codex/hooks.json"]);
  expect(machine.skills()).toHaveLength(2);
  expect(machine.run("uninstall").status).toBe(0);
});

test("a file in the way of a folder costs only that agent's hooks", () => {
  const machine = new Machine({ "home/.copilot/hooks": "" });
  const { status, stdout } = machine.run(INSTALL, "copilot,codex");
  expect([status, hookedFiles(machine, "home")]).toEqual([1, [".codex/hooks.json"]]);
  expect(stdout).toContain("Skipped the hooks for Copilot CLI: ");
  expect(machine.run("doctor").stdout).toContain("roles but no hooks");
});

test.each(["", "{}", '\ufeff{\r\n\t"hooks": { "Stop": [ ] },\r\n\t"env": { "KEY": "hunter2" }\r\n}'])(
  "%j is restored even after an update, and no copy of it is kept",
  (original) => {
    const machine = new Machine({ [SETTINGS]: original });
    machine.run(INSTALL, "claude");
    const current = machine.read(SETTINGS);
    machine.write({ [SETTINGS]: current.replaceAll("node -e", "old -e") });
    machine.run(INSTALL, "claude");
    expect(machine.read(SETTINGS)).toBe(current);
    expect(machine.read("home/.crewloop/hook-ledger.json")).not.toContain("hunter2");
    machine.run("uninstall");
    expect(machine.read(SETTINGS)).toBe(original);
  },
);

test("what the user has added since stays, also in a file that we created", () => {
  const machine = new Machine();
  machine.run(INSTALL, "claude");
  machine.write({ [SETTINGS]: machine.read(SETTINGS).replace("{", '{\n  // Mine\n  "mcpServers": {},') });
  machine.run("uninstall");
  expect(machine.read(SETTINGS)).toBe('{\n  // Mine\n  "mcpServers": {}\n}\n');
});

test("settings are written through symlinks, even one that two agents share, and keep their mode", () => {
  const machine = new Machine({ "dotfiles/settings.json": '{ "theme": "dark" }' });
  chmodSync(machine.path("dotfiles/settings.json"), 0o600);
  for (const home of ["home/.claude", "home/.qwen"]) {
    mkdirSync(machine.path(home));
    symlinkSync(machine.path("dotfiles/settings.json"), machine.path(`${home}/settings.json`));
  }

  machine.run(INSTALL, "claude,qwen");
  expect(machine.snapshot()[SETTINGS]).toMatch(/^→ /);
  expect(machine.read(SETTINGS)).toMatch(/crewloop-hook claude.*crewloop-hook qwen/);
  expect(statSync(machine.path(SETTINGS)).mode & 0o777).toBe(0o600);

  machine.run("uninstall");
  expect(machine.read(SETTINGS)).toBe('{ "theme": "dark" }');
});

test("hooks follow a home variable, and are found again without it", () => {
  const machine = new Machine();
  machine.env.GEMINI_CLI_HOME = machine.path("moved");
  machine.run(INSTALL, "gemini");
  expect(hookedFiles(machine, ".")).toEqual(["moved/.gemini/settings.json"]);
  expect(machine.read("moved/.gemini/settings.json")).toContain('"timeout": 10000');

  delete machine.env.GEMINI_CLI_HOME;
  machine.run("uninstall");
  expect(existsSync(machine.path("moved"))).toBe(false);
});

test("the entry point is refreshed, and goes with the last hook of any scope", () => {
  const machine = new Machine();
  machine.run(INSTALL, "claude");
  const entry = machine.read(ENTRY);
  machine.write({ [ENTRY]: "old" });
  machine.run(INSTALL, "pi", "--project");
  expect(machine.read(ENTRY)).toBe(entry);

  machine.run("uninstall");
  expect(machine.read(ENTRY)).toBe(entry);
  machine.run("uninstall --project");
  expect(machine.snapshot("home/.crewloop")).toEqual({});
});

test("a colleague can start and remove a project's hooks, with no change to what was committed", () => {
  const machine = new Machine();
  const bare = machine.snapshot("project");
  machine.run(INSTALL, "claude,copilot,pi", "--project");
  const committed = machine.snapshot("project");
  rmSync(machine.path("home/.crewloop"), { recursive: true });

  expect(machine.run("doctor").stdout).toContain("do nothing, since ~/.crewloop/hook.cjs is missing");
  machine.run("install --project --skill engineer");
  expect(machine.snapshot("project")).toEqual(committed);
  expect(existsSync(machine.path(ENTRY))).toBe(true);

  machine.run("uninstall --project");
  expect(machine.snapshot("project")).toEqual(bare);
});

test("a file that the agent itself ignores is named, with the line, by install and doctor", () => {
  const machine = new Machine({ [SETTINGS]: '{\n  "env": {\n    "A": "b",\n  }\n}\n' });
  const message =
    "settings.json:3: Claude Code ignores this whole file, hooks included, while it has a trailing comma.";
  expect(machine.run(INSTALL, "claude").stdout).toContain(message);
  expect(machine.run("doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
});
