import { describe, expect, test } from "vitest";
import { AGENT_IDS } from "../agents/agent.ts";
import { CREW, crewAmong } from "../testing/agents/crew.ts";
import { Sandbox } from "../testing/agents/sandbox.ts";
import { chosenAgents, drivenAgents } from "../testing/agents/selection.ts";

const FOR_EVERY_AGENT = AGENT_IDS.flatMap((id) => ["--agent", id]);

test.each(drivenAgents())(
  "with no flags the crew reaches %s's model, until it is uninstalled",
  async (agent) => {
    const box = await Sandbox.with([agent]);

    await box.run(["crewloop", "install"]);
    const { skills, results } = await box.ask(agent, [{ skill: "architect" }]);
    expect(crewAmong(skills)).toEqual(CREW);
    // Codex sends only names and paths.
    const described = skills.filter(({ description }) => description !== "");
    expect(crewAmong(described)).toEqual(agent === "codex" ? [] : CREW);
    expect(results).toEqual([expect.stringContaining("# Architect")]);

    await box.run(["crewloop", "uninstall"]);
    expect(crewAmong(await box.skillsOf(agent))).toEqual([]);
  },
);

describe.each(chosenAgents())("%s lists each skill once", (agent) => {
  test.each([
    ["installed for the project", ["--project", "--agent", agent], {}],
    ["installed for all eleven agents", FOR_EVERY_AGENT, {}],
    ["installed for the project and all eleven agents", ["--project", ...FOR_EVERY_AGENT], {}],
    ["linked, with its home variable set", ["--symlink", ...FOR_EVERY_AGENT], { movedHomes: true }],
  ])("%s", async (_, flags, options) => {
    const box = await Sandbox.with([agent], options);
    await box.run(["crewloop", "install", ...flags]);
    expect(crewAmong(await box.skillsOf(agent))).toEqual(CREW);
  });
});

test("one install serves all the agents that it finds, wherever their homes are", async () => {
  const box = await Sandbox.with(chosenAgents(), { movedHomes: true });
  await box.run(["crewloop", "install"]);
  for (const agent of chosenAgents()) expect.soft(crewAmong(await box.skillsOf(agent)), agent).toEqual(CREW);
});
