import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Ajv } from "ajv";
import { expect, onTestFinished, test, vi } from "vitest";
import { cliPath } from "../../testing/cli.ts";
import { standIn, testWorkspace } from "../../testing/workspace.ts";
import { CATALOGUE } from "./catalogue.ts";

async function connect(env) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [cliPath, "mcp"], env }));
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? "Error: " : ""}${content[0].text}`;
  };
  return { client, call };
}

test("outside an assignment, every tool is listed with a standard schema and says how to get one", async () => {
  const { client, call } = await connect({});
  const { tools } = await client.listTools();
  expect(tools).toMatchObject(
    CATALOGUE.map(({ name, description, inputSchema, isReadOnly }) => ({
      name,
      description,
      inputSchema,
      annotations: { readOnlyHint: isReadOnly },
    })),
  );
  expect(CATALOGUE.filter(({ isReadOnly, readBack }) => !isReadOnly && !readBack)).toEqual([]);
  for (const { name, inputSchema } of tools) {
    new Ajv({ strict: true }).compile(inputSchema);
    expect(await call(name, {})).toMatch(/^Error: .*crewloop workspace assign/);
  }
});

test("in an assignment, results and refusals reach the agent", async () => {
  const { url, token } = await (await testWorkspace()).assign();
  const { call } = await connect({ CREWLOOP_URL: url, CREWLOOP_TOKEN: token });
  expect(JSON.parse(await call("crew_task_context")).task.title).toBe("Speed up search");
  expect(await call("crew_memory_save", { txt: "A fact" })).toBe("Error: `text` is missing. Add `text`.");
});

test("a write whose answer is lost is not tried again, and the agent is told how to find out", async () => {
  const server = vi.fn((request) => request.socket.destroy());
  const { call } = await connect({ CREWLOOP_URL: await standIn(server), CREWLOOP_TOKEN: "token" });
  expect(await call("crew_task_checkpoint_propose", { summary: "Done" })).toMatch(
    /may or may not have been saved.*crew_task_checkpoints/,
  );
  expect(server).toHaveBeenCalledTimes(1);
  expect(await call("crew_task_context", {})).toContain("Reading again is safe");
});
