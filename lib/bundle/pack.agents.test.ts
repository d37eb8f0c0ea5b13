import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../base/package.ts";
import { CREW, crewAmong } from "../testing/agents/crew.ts";
import { Sandbox } from "../testing/agents/sandbox.ts";
import { drivenAgents } from "../testing/agents/selection.ts";
import { pinnedNode } from "../testing/agents/toolchain.ts";

const fromCatalogue = (verb) => (folder) => [
  ["plugin", "marketplace", "add", folder],
  ["plugin", verb, "crewloop@crewloop"],
];

/** The commands that install a plugin folder. Kimi Code has only an interactive one, and OpenCode has none. */
const INSTALLERS = {
  claude: fromCatalogue("install"),
  codex: fromCatalogue("add"),
  copilot: fromCatalogue("install"),
  gemini: (folder) => [["extensions", "install", folder, "--consent"]],
  pi: (folder) => [["install", folder]],
  qwen: (folder) => {
    const isCatalogue = existsSync(join(folder, ".claude-plugin"));
    return [["extensions", "install", isCatalogue ? `${folder}:crewloop` : folder, "--consent"]];
  },
};

async function expectToLoad(box, agent, folder) {
  for (const args of INSTALLERS[agent](folder)) await box.run([agent, ...args]);
  const { skills, results } = await box.ask(agent, [{ skill: "engineer" }]);
  expect(crewAmong(skills)).toEqual(CREW);
  expect(results).toEqual([expect.stringContaining("# Engineer")]);
}

const withInstaller = drivenAgents().filter((agent) => agent in INSTALLERS);

test.each(
  withInstaller.flatMap((agent) => [
    [agent, "every agent", []],
    [agent, "it alone", ["--agent", agent]],
  ]),
)("%s installs and loads the plugin packed for %s", async (agent, _, flags) => {
  const box = await Sandbox.with([agent]);
  const out = join(box.home, "packed");
  await box.run(["crewloop", "pack", packageRoot, "--out", out, ...flags]);
  await expectToLoad(box, agent, join(out, "plugin"));
});

const testWithPi = test.runIf(drivenAgents().includes("pi"));

testWithPi("pi installs and loads the npm package itself", async () => {
  const box = await Sandbox.with(["pi"]);
  box.addProgram("npm", [pinnedNode(), join(dirname(pinnedNode()), "npm")]);
  const pack = ["npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", box.home];
  const { stdout } = await box.run(pack, { cwd: packageRoot });
  await box.run(["tar", "--extract", "--file", stdout.trim()], { cwd: box.home });
  await expectToLoad(box, "pi", join(box.home, "package"));
});
