import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { TOOLS } from "../../server/workspace-host.ts";
import { tempTree } from "../../testing/cli.ts";
import { testWorkspace } from "../../testing/workspace.ts";
import { CATALOGUE } from "../tools/catalogue.ts";
import { checkClaim, claimTask, releaseTask } from "./assignments.ts";
import { WORKSPACE_MIGRATIONS } from "./migrations.ts";
import { ToolRegistry } from "./registry.ts";
import { PERSON } from "./rows.ts";
import { createTask } from "./tasks.ts";
import { WORKSPACE_TOOLS } from "./tools.ts";
import schema from "./workspace.schema.json" with { type: "json" };
import { openWorkspace } from "./workspace.ts";

/** Input that each tool accepts, in an order that works. */
const INPUTS = {
  crew_task_context: {},
  crew_task_checkpoints: {},
  crew_task_checkpoint_propose: { summary: "Done" },
  crew_task_list: {},
  crew_task_read: { id: 1 },
  crew_task_create: { title: "More" },
  crew_task_update: { status: "review" },
  crew_memory_save: { text: "A fact" },
  crew_memory_search: { query: "fact" },
  crew_document_list: {},
  crew_document_write: { name: "plan", content: "One", base_version: 0 },
  crew_document_read: { name: "plan" },
  crew_artifact_save: { name: "log", content: "Passed" },
  crew_artifact_read: { name: "log" },
  crew_knowledge_search: { query: "hello" },
  crew_knowledge_read: { source: "notes", path: "a.md" },
  crew_email_draft: { to: ["ana@example.com"], subject: "Hello", text: "Hello" },
};

const post = (url, token, input = {}) =>
  fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(input) });

function skipAhead(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => vi.useRealTimers());
}

test("every tool that agents are told of has a handler, and takes a live token", async () => {
  const names = (tools) => tools.map(({ name }) => name).sort();
  expect(names(TOOLS)).toEqual(names(CATALOGUE));
  expect(Object.keys(INPUTS).sort()).toEqual(names(WORKSPACE_TOOLS));
  const { ask, assign } = await testWorkspace();
  await ask("approveSource", { name: "notes", path: tempTree({ "a.md": "Hello" }) });
  const { call } = await assign();
  for (const [name, input] of Object.entries(INPUTS))
    await expect(call(name, input)).resolves.toBeTypeOf("object");
});

const FOREIGN = "not valid for this task";
test.each([
  ["expired, for want of renewal", "has expired", () => skipAhead(61)],
  [
    "expired, at its deadline in spite of renewal",
    "has expired",
    async ({ ask }, { assignment: { id } }) => {
      skipAhead(100);
      expect((await ask("renew", { id })).state).toBe("active");
      skipAhead(21);
      await ask("renew", { id });
    },
  ],
  [
    "of an assignment that ended",
    "has ended",
    async ({ ask }, { assignment: { id } }) => void (await ask("finish", { id, outcome: "Done" })),
  ],
  ["of a released task", "has ended", async ({ ask }) => void (await ask("release", { id: 1 }))],
  [
    "of a task that is done",
    "has ended",
    async ({ ask }) => void (await ask("updateTask", { id: 1, status: "done" })),
  ],
  [
    "superseded by a take-over, even if renewed",
    "superseded",
    async ({ ask, assign }, { assignment: { id } }) => {
      await assign({ task: 1, takeOver: true });
      await ask("renew", { id });
    },
  ],
  [
    "superseded by a hand-off",
    "superseded",
    async ({ ask }, { call }) => {
      const { id } = await call("crew_task_checkpoint_propose", { summary: "Half" });
      await ask("handOff", { id, agent: "claude" });
    },
  ],
  ["of another task", FOREIGN, async ({ assign }) => (await assign()).token],
  ["of another workspace's task 1", FOREIGN, async () => (await (await testWorkspace()).assign()).token],
  ["for the model", FOREIGN, (_, { modelToken }) => modelToken],
  ["of a person", FOREIGN, ({ server }) => server.token],
  ["that is empty", FOREIGN, () => ""],
])("every tool refuses a token %s, and changes nothing", async (_, reason, spoil) => {
  const workspace = await testWorkspace({ CREWLOOP_PROVIDER_URL: "http://127.0.0.1/unused" });
  const assigned = await workspace.assign({ minutes: 2, budget: { requests: 1, tokens: 1 } });
  const token = (await spoil(workspace, assigned)) ?? assigned.token;
  const log = () => readFileSync(join(workspace.home, "workspace/workspace.db-wal"));
  const before = log();
  for (const { name } of CATALOGUE) {
    const response = await post(`${assigned.url}/tools/${name}`, token, INPUTS[name]);
    expect([name, response.status, (await response.json()).message]).toEqual([
      name,
      401,
      expect.stringContaining(reason),
    ]);
  }
  expect(log().equals(before)).toBe(true);
});

test("an agent's token reaches nothing of a person's, and no tool takes another task", async () => {
  const { server, assign } = await testWorkspace();
  const { token, call } = await assign();
  const requests = Object.keys(schema.properties).filter((name) => !(name in INPUTS));
  expect(requests).toEqual(
    expect.arrayContaining(["approveEmail", "handOff", "claim", "renew", "approveSource"]),
  );
  for (const path of [...requests.map((name) => `workspace/${name}`), "tickets", "role"]) {
    expect((await post(`${server.url}/api/${path}`, token)).status).toBe(401);
  }
  for (const name of requests) await expect(call(name, { id: 1 })).rejects.toThrow("There is no tool");
  await expect(call("crew_task_update", { id: 2, status: "review" })).rejects.toThrow(
    "`id` is not a known key",
  );
  await expect(call("crew_task_update", { status: "done" })).rejects.toThrow("cannot be `done`");
});

test("one agent holds a task, until it ends or its lease lapses; no token is stored", async () => {
  const { home, ask, assign } = await testWorkspace();
  const first = await assign();
  await expect(assign({ task: 1, agent: "claude" })).rejects.toThrow("claimed by pi");
  skipAhead(61);
  const second = await assign({ task: 1, agent: "claude" });
  await ask("finish", { id: first.assignment.id, outcome: "Late" });
  expect((await second.call("crew_task_context")).task.claimed_by).toBe("claude");

  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
  expect(stored).toContain("Speed up search");
  for (const { token } of [first, second]) expect(stored).not.toContain(token.slice(-20));
});

test("a tool that has waited can write only by checking its claim again", async () => {
  const workspace = await openWorkspace({ migrations: WORKSPACE_MIGRATIONS, folder: tempTree() });
  onTestFinished(() => workspace.close());
  const { store } = workspace;
  const write = () => createTask(store, PERSON, { title: "Late" });
  const { token } = store.transaction(() =>
    claimTask(workspace, { task: write().id, agent: "pi", folder: "/", minutes: 1 }),
  );
  const slow = (name, finish) => ({
    name,
    writes: true,
    check: () => true,
    run: async (_, call) => finish(await call),
  });
  const registry = new ToolRegistry(workspace, [
    slow("careless", write),
    slow("careful", (call) => call.whileClaimed(write)),
  ]);
  const bearer = { task: 1, token };

  await expect(registry.call(bearer, "careless", {})).rejects.toThrow("outside a transaction");
  await expect(registry.call(bearer, "careful", {})).resolves.toMatchObject({ id: 2 });
  expect(checkClaim(store, bearer).author).toBe("pi");
  const late = registry.call(bearer, "careful", {});
  store.transaction(() => releaseTask(store, 1, "superseded", "Taken"));
  await expect(late).rejects.toThrow("superseded");
});
