import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { Chat, guardedProject, loggedEvents } from "../testing/guard.ts";
import { readConversation } from "./conversation.ts";
import { recentFaults } from "./health.ts";
import { HOOK_BUNDLE } from "./setup.ts";
import { createFolder } from "./store.ts";

/** The engineer is active, and the built hook stands alone in the state folder. */
function setUp(agent = "claude") {
  const { home, project } = guardedProject();
  const state = join(home, ".crewloop");
  const hook = join(state, "hook.cjs");
  copyFileSync(HOOK_BUNDLE, hook);
  const chat = new Chat(project, agent);
  if (agent === "claude") chat.load("engineer");
  const call = (command: string, id = "1") => ({
    session_id: "chat",
    cwd: project,
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command },
    tool_use_id: id,
  });
  const run = async (
    input: object | string | ((child: ChildProcessWithoutNullStreams) => void),
    args = [agent],
  ) => {
    const child = spawn(process.execPath, [hook, ...args]);
    if (typeof input === "function") input(child);
    else child.stdin.end(typeof input === "string" ? input : JSON.stringify(input));
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "exit"),
    ]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout && JSON.parse(stdout);
  };
  return { state, project, hook, chat, call, run };
}

const faults = () => recentFaults().map(({ message }) => message);
const DENIAL = {
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("crewloop off"),
  },
};

test("it is silent or denies, also for a long payload with a byte-order mark", async () => {
  const { call, run } = setUp();
  expect(await run(call("git diff"))).toBe("");
  expect(await run(call("git commit"))).toEqual(DENIAL);
  expect(await run(`\ufeff${JSON.stringify(call(`git commit -m '${"é} ".repeat(100_000)}'`))}\r\n`)).toEqual(
    DENIAL,
  );
  expect(faults()).toEqual([]);
});

test("Copilot's event comes from the command line, and its reply is its own", async () => {
  const { project, run } = setUp("copilot");
  const call = (toolName: string, toolArgs: unknown) =>
    run({ sessionId: "chat", cwd: project, toolName, toolArgs }, ["copilot", "preToolUse"]);
  await call("skill", { skill: "engineer" });
  expect(await call("bash", '{"command":"git push"}')).toEqual({
    permissionDecision: "deny",
    permissionDecisionReason: expect.any(String),
  });
});

test("an agent's plugin can call the same file in process", () => {
  const { hook, call } = setUp();
  const { handle } = createRequire(import.meta.url)(hook);
  expect(handle("claude", "PreToolUse", call("git commit"))).toEqual({ deny: expect.any(String) });
  expect(handle("claude", "PreToolUse", null)).toEqual({});
});

test("a bad payload passes, with the decision that AGY needs, and the fault does not quote it", async () => {
  const { run } = setUp();
  const replies = [
    await run('{"prompt": private}'),
    await run("[]"),
    await run({}, ["nobody", "Stop"]),
    await run("", ["agy", "PreToolUse"]),
  ];
  expect(replies).toEqual(["", "", "", { decision: "ask" }]);
  expect(faults()).toEqual(
    ["not valid JSON", "names an event", 'no agent "nobody"', "not valid JSON"].map((part) =>
      expect.stringContaining(part),
    ),
  );
  expect(faults().join()).not.toContain("private");
});

test("an input that never closes is answered, whether or not the payload comes", async () => {
  const { call, run } = setUp();
  const replies = await Promise.all([
    run(({ stdin }) => stdin.write(JSON.stringify(call("git commit")))),
    run(({ stdin }) => stdin.write("{")),
  ]);
  expect(replies).toEqual([DENIAL, ""]);
  expect(faults()).toEqual([expect.stringContaining("No complete payload")]);
});

test.each([
  ["activity/conversations/claude-chat.json", "{"],
  [
    "activity/conversations/claude-chat.json",
    '{"version":1,"standing":{},"subagents":[],"recent":[],"open":[]}',
  ],
  ["crews.json", "{"],
])("a damaged %s lets the call through, is reported, and does not stop the log", (path, content) => {
  const { state, chat } = setUp();
  writeFileSync(join(state, path), content);
  expect(chat.run("git commit")).toBeUndefined();
  expect(faults()).toEqual([expect.stringContaining("damaged")]);
  expect(loggedEvents().at(-1)).toMatchObject({ type: "result", tool: "Bash" });
});

test("state that cannot be written lets the call through, and is reported", async () => {
  const { state, call, run } = setUp();
  rmSync(join(state, "activity"), { recursive: true });
  writeFileSync(join(state, "activity"), "");
  expect(await run(call("git commit"))).toBe("");
  expect(faults()).toEqual([expect.stringContaining("cannot be written")]);
});

test("a lock file left by an older hook holds nobody up", () => {
  const { chat } = setUp();
  writeFileSync(join(createFolder("conversations"), "claude-chat.json.lock"), "");
  expect(chat.run("git commit")).toBeDefined();
});

test("a hook waits for one that is alive, however long that takes, and no longer once it is killed", async () => {
  const { state, call, run } = setUp();
  const bin = tempTree();
  writeFileSync(join(bin, "git"), `#!/bin/sh\nkill -STOP $PPID\necho > "${bin}/asked"\n`, { mode: 0o755 });
  const first = spawn(process.execPath, [join(state, "hook.cjs"), "claude"], {
    env: { ...process.env, PATH: bin },
  });
  onTestFinished(() => void first.kill("SIGKILL"));
  first.stdin.end(JSON.stringify(call("echo > README.md")));
  await expect.poll(() => existsSync(join(bin, "asked")), { timeout: 20_000 }).toBe(true);

  const second = run(call("git commit", "2"));
  expect(await Promise.race([second, sleep(3500, "waiting")])).toBe("waiting");
  first.kill("SIGKILL");
  expect(await second).toEqual(DENIAL);
  expect(faults()).toEqual([]);
});

test("20 hooks at once lose, repeat and garble nothing, in the log or in the guard's state", async () => {
  const { call, run } = setUp();
  const ids = Array.from({ length: 20 }, (_, index) => `agent-${index}`);
  const command = (id: string) => `git commit -m ${id}${"é".repeat(3000)}`;
  const replies = await Promise.all(ids.map((id) => run({ ...call(command(id), id), agent_id: id })));
  expect(replies).toEqual(Array(20).fill(DENIAL));
  const inputs = loggedEvents().flatMap((event) =>
    event.type === "call" && event.subagent ? event.input : [],
  );
  expect(inputs.sort()).toEqual(ids.map(command).sort());
  expect(readConversation("claude", "chat")?.subagents).toHaveLength(20);
}, 60_000);
