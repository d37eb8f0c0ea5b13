import fc from "fast-check";
import { expect, test } from "vitest";
import { AGENT_IDS } from "../agents/agent.ts";
import { skillFoldersOf } from "../agents/home.ts";
import { agents } from "../agents/registry.ts";
import { Machine, skillText } from "../testing/install.ts";
import { chooseFolders, withDuplicates } from "./placement.ts";

const ONE = { "src/alpha/SKILL.md": skillText("alpha") };
const install = (machine, ids) => machine.run(`install --from ../src --agent ${ids}`);
const homes = (machine) => machine.skills().map((path) => path.replace("/skills/alpha", ""));

test.each([
  [["claude,opencode"], [".claude"]],
  [["codex,pi,qwen"], [".agents"]],
  [[AGENT_IDS.join()], [".agents", ".claude", ".gemini/config"]],
  [
    ["codex", "claude", "opencode,pi"],
    [".agents", ".claude"],
  ],
  [["claude", "opencode"], [".claude"]],
])("installing for %j fills %j", (runs, folders) => {
  const machine = new Machine(ONE);
  for (const ids of runs) expect(install(machine, ids).status).toBe(0);
  expect(homes(machine)).toEqual(folders);
});

test.each([
  ["claude", "CLAUDE_CONFIG_DIR", ["moved"]],
  ["copilot", "COPILOT_HOME", ["moved"]],
  ["gemini", "GEMINI_CLI_HOME", ["moved/.gemini"]],
  ["codex", "CODEX_HOME", [".agents"]],
  ["copilot,pi", "COPILOT_HOME", [".agents", "moved"]],
])("%s with %s set fills %j", (ids, variable, folders) => {
  const machine = new Machine(ONE);
  machine.env[variable] = machine.path("home/moved");
  install(machine, ids);
  expect(homes(machine)).toEqual(folders);
});

test("a second home of an agent leaves the first one's skills alone", () => {
  const machine = new Machine(ONE);
  install(machine, "claude");
  machine.env.CLAUDE_CONFIG_DIR = "~/work";
  install(machine, "claude");
  expect(homes(machine)).toEqual([".claude", "work"]);
});

test("a copy moves when a later agent's folder is one that Codex reads too, but not with edits in it", () => {
  const machine = new Machine({ ...ONE, "home/.codex/skills": { symlink: "../.claude/skills" } });
  install(machine, "codex,pi");
  machine.write({ "home/.agents/skills/alpha/SKILL.md": "edited" });
  expect(install(machine, "claude").status).toBe(1);
  expect(homes(machine)).toEqual([".agents"]);

  machine.write({ "home/.agents/skills/alpha/SKILL.md": skillText("alpha") });
  expect(install(machine, "claude").status).toBe(0);
  expect(homes(machine)).toEqual([".claude", ".pi/agent"]);
});

test("two folders that are one get one copy, which stays for the agent that remains", () => {
  const machine = new Machine({ ...ONE, "home/.claude/skills": { symlink: "../.agents/skills" } });
  expect(install(machine, "claude,codex").status).toBe(0);
  machine.run("uninstall --agent claude");
  expect(homes(machine)).toEqual([".agents"]);
});

test("someone else's skill of the same name is neither doubled nor hidden", () => {
  const machine = new Machine({ ...ONE, "home/.codex/skills/alpha/SKILL.md": "mine" });
  expect(install(machine, "codex").stdout).toContain("~/.codex/skills/alpha already exists");
  expect(machine.run("install --from ../src --target ../home/.agents/skills").stdout).toContain(
    "Codex would list it twice",
  );
  install(machine, "pi");
  expect(homes(machine)).toEqual([".codex", ".pi/agent"]);
});

test("a project's copy beside the user's is pointed out", () => {
  const machine = new Machine(ONE);
  install(machine, "codex");
  expect(install(machine, "codex --project").stdout).toContain("In this project Codex lists alpha twice");
});

test("any series of installs reaches every agent with no twin, and the first takes the fewest folders", () => {
  const reach = new Map(agents.map((agent) => [agent, skillFoldersOf(agent, "/project")]));
  const reachesAll = (folders, some) =>
    some.every((agent) => reach.get(agent).some((at) => folders.includes(at)));
  const series = fc.array(fc.shuffledSubarray([...agents], { minLength: 1, maxLength: 6 }), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(series, (runs) => {
      let [folders, served] = [[], []];
      for (const chosen of runs) {
        const isFirst = served.length === 0;
        served = [...new Set([...chosen, ...served])];
        folders = chooseFolders(reach, { agents: served, movable: folders, pinned: [], foreign: [] });
        expect(reachesAll(folders, served)).toBe(true);
        expect(withDuplicates(reach, folders)).toEqual([]);
        const oneWillDo = [...reach.values()].flat().some((folder) => reachesAll([folder], served));
        if (isFirst) expect(folders).toHaveLength(oneWillDo ? 1 : 2);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
