import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AGENT_IDS } from "../../agents/agent.ts";
import { agentById } from "../../agents/registry.ts";
import { writeTree } from "../../base/file-tree.ts";
import { packageRoot } from "../../base/package.ts";
import { serveOnLoopback } from "./loopback.ts";
import { Sandbox } from "./sandbox.ts";
import { drivenAgents } from "./selection.ts";
import { CACHE } from "./toolchain.ts";

test("of the real home, only the way to the checkout, the tools and Node is in sight", () => {
  const kept = [packageRoot, CACHE, process.execPath];
  const inSight = readdirSync(homedir()).map((name) => join(homedir(), name));
  expect(inSight.filter((folder) => !kept.some((path) => path.startsWith(folder)))).toEqual([]);
});

test("a program gets the sandbox's environment and nothing else, with no agent but those asked for", async () => {
  const box = await Sandbox.with([]);
  const { stdout } = await box.run(["node", "--print", "JSON.stringify(process.env)"]);
  expect(JSON.parse(stdout)).toEqual({ ...box.env, PWD: box.project });
  const found = await box.run(["bash", "-lc", `command -v ${AGENT_IDS.join(" ")} git`], { status: "any" });
  expect(found.stdout.trim()).toBe(join(box.env.PATH, "git"));
});

describe.each(drivenAgents())("%s", (agent) => {
  test("loads a skill, writes a file, commits it and reaches a server on loopback", async () => {
    const box = await Sandbox.with([agent]);
    writeTree(join(box.project, agentById(agent).projectFolders[0]), {
      "skills/greet/SKILL.md": "---\nname: greet\ndescription: Greets people.\n---\nBow first.\n",
    });
    const url = await serveOnLoopback((_, response) => response.end("pong"));

    const run = await box.ask(agent, [
      { skill: "greet" },
      { write: "notes/a.txt", content: "one\ntwo\n" },
      { shell: "git add notes && git commit -m 'Add a note'" },
      { shell: `node -e "fetch('${url}').then((reply) => reply.text()).then(console.log)"` },
      { say: "All is well." },
    ]);

    expect(run.cwd).toBe(box.project);
    expect(run.results).toEqual([
      expect.stringContaining("Bow first."),
      expect.any(String),
      expect.stringContaining("1 file changed"),
      expect.stringContaining("pong"),
    ]);
    expect(readFileSync(join(box.project, "notes/a.txt"), "utf8")).toBe("one\ntwo\n");
    expect(run.stdout).toContain("All is well.");
  });

  test("gets the reply that its prompt calls for, be that an HTTP error", async () => {
    const box = await Sandbox.with([agent]);
    const script = ({ prompt }) => (prompt.includes("second") ? [{ fail: 400 }] : [{ say: "The first." }]);

    const first = await box.ask(agent, script, { prompt: "The first task" });
    const second = await box.ask(agent, script, { prompt: "The second task", status: "any" });

    expect(first.stdout).toContain("The first.");
    expect(second.stdout + second.stderr).toContain("A scripted failure.");
  });
});
