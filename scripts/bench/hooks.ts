import { execFile, execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { writeTree } from "../../lib/base/file-tree.ts";
import { packageRoot } from "../../lib/base/package.ts";
import { CREWS_FILE, formatCrews } from "../../lib/crew/installed.ts";
import { loadCrew } from "../../lib/crew/load.ts";
import { certainFacts } from "../../lib/crew/needs.ts";
import { explore } from "../../lib/crew/states.ts";
import type { LoggedEvent } from "../../lib/guard/event.ts";
import { recentFaults } from "../../lib/guard/health.ts";
import { appendEvents } from "../../lib/guard/log.ts";
import { readLog } from "../../lib/guard/log-reader.ts";
import { HOOK_BUNDLE } from "../../lib/guard/setup.ts";
import { against, type Job, printTable, race, runJob, type Suite } from "./suite.ts";

const ROUNDS = 61;
const [FILES, COMMIT_ROUNDS] = [50_000, 15];
const [WRITERS, CALLS_EACH] = [20, 250];
const COMMAND = `cd src && npm test -- --grep "empty list" 2>&1 | tail -20 > result.txt && git diff --stat`;

const events = (): LoggedEvent[] => [...readLog()].flatMap((batch) => batch.events);

export const suite: Suite = async ({ scratch }) => {
  const [state, project] = [join(scratch, "state"), join(scratch, "project")];
  const crew = loadCrew(join(packageRoot, "skills"));
  const stored = {
    crew,
    certainFacts: certainFacts(crew, explore(crew)),
    installed: Object.keys(crew.roles),
  };
  writeTree(scratch, {
    [`state/${CREWS_FILE}`]: formatCrews([stored]),
    "project/src/a.js": "",
    "project/specs/changes/001-fix/tasks.md": "",
    "empty.cjs": "",
  });
  execFileSync("git", ["init", "-q"], { cwd: project });
  const hook = join(state, "hook.cjs");
  copyFileSync(HOOK_BUNDLE, hook);
  const env = { CREWLOOP_HOME: state };

  let calls = 0;
  const call = (tool: string, input: object): Job => ({
    args: [hook, "claude", "PreToolUse"],
    env,
    // A new id each time, or the hook would know the call for a repeat and do less.
    get input() {
      return JSON.stringify({
        session_id: "timed",
        cwd: project,
        tool_name: tool,
        tool_input: input,
        tool_use_id: `call_${calls++}`,
      });
    },
  });
  const [allowed, refused] = [
    call("Bash", { command: COMMAND }),
    call("Bash", { command: "git add -A && git commit -m done" }),
  ];
  runJob(call("Skill", { skill: "engineer" }));
  if (runJob(allowed).stdout !== "" || !runJob(refused).stdout.includes("deny"))
    throw new Error("The guard is not active.");
  const time = (): Record<string, string | number> => {
    const logged = events().length;
    const [emptyMs, allowedMs, refusedMs] = race(
      [{ args: [join(scratch, "empty.cjs")] }, allowed, refused],
      ROUNDS,
    );
    return {
      "Events logged": logged,
      "Empty Node ms": emptyMs,
      "Allowed command ms": allowedMs,
      "Allowed ratio": against(allowedMs / emptyMs, 2),
      "Refused command ms": refusedMs,
      "Refused ratio": against(refusedMs / emptyMs, 2),
    };
  };

  const ownHome = process.env.CREWLOOP_HOME ?? "";
  process.env.CREWLOOP_HOME = state;
  try {
    const fresh = time();
    appendEvents(Array(100_000).fill(events().at(-1)));
    printTable([fresh, time()]);
    printTable(timeCommit(join(scratch, "large"), hook, env, allowed));
    printTable([await writeTogether(hook, project, env)]);
  } finally {
    process.env.CREWLOOP_HOME = ownHome;
  }
};

/** The check of a reviewed change in a large repository, before its commit and then before its push. */
function timeCommit(
  cwd: string,
  hook: string,
  env: NodeJS.ProcessEnv,
  ordinary: Job,
): Record<string, string | number>[] {
  const git = (...args: string[]): unknown =>
    execFileSync(
      "git",
      ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args],
      { cwd },
    );
  const sources = (count: number, text: (index: number) => string): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`src/${index % 500}/${index}.js`, text(index)]),
    );
  writeTree(cwd, { ...sources(FILES, (index) => `${index % 100}`), "package.json": '{"version":"1.0.0"}' });
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Start");
  writeTree(cwd, { ...sources(20, () => "changed"), "specs/changes/001-fix/tasks.md": "" });

  let calls = 0;
  const job = (event: string, tool: string, input: object, id?: string): Job => ({
    args: [hook, "claude", event],
    env,
    get input() {
      return JSON.stringify({
        session_id: "large",
        cwd,
        tool_name: tool,
        tool_input: input,
        tool_use_id: id ?? `large_${calls++}`,
      });
    },
  });
  const verdict = { file_path: "specs/changes/001-fix/.spec.yaml", content: "review: pass\n" };
  runJob(job("PreToolUse", "Skill", { skill: "reviewer" }));
  runJob(job("PreToolUse", "Write", verdict, "verdict"));
  writeTree(cwd, { [verdict.file_path]: verdict.content });
  runJob(job("PostToolUse", "Write", verdict, "verdict"));
  runJob(job("PreToolUse", "Skill", { skill: "shipper" }));
  writeTree(cwd, { "package.json": '{"version":"1.0.1"}' });

  const rows = ["git commit -am fix", "git push -u origin HEAD"].map((command) => {
    const check = job("PreToolUse", "Bash", { command });
    if (runJob(check).stdout !== "") throw new Error(`The guard refused \`${command}\`.`);
    // The first status after a write also refreshes the index.
    git("status");
    const [ordinaryMs, statusMs, checkMs] = race(
      [ordinary, { node: "git", args: ["-C", cwd, "status"] }, check],
      COMMIT_ROUNDS,
    );
    git("commit", "-qam", "Fix", "--allow-empty");
    return {
      [`Before, in ${FILES} files`]: command,
      "Ordinary call ms": ordinaryMs,
      "git status ms": statusMs,
      "Check ms": checkMs,
      "Extra, in git statuses": against((checkMs - ordinaryMs) / statusMs, 2),
    };
  });
  writeTree(cwd, { "src/499/49999.js": "late" });
  if (!runJob(job("PreToolUse", "Bash", { command: "git push" })).stdout.includes("49999.js"))
    throw new Error("The guard missed a change.");
  return rows;
}

/** Processes that log long calls as fast as they can, four to each conversation. */
async function writeTogether(
  hook: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Record<string, number>> {
  const padding = "é".repeat(3000);
  const script = `const [, hook, cwd, writer] = process.argv, { handle } = require(hook), session_id = "shared-" + writer % 5;
    handle("claude", "UserPromptSubmit", { session_id, cwd, prompt: "/engineer" });
    for (let n = 0; n < ${CALLS_EACH}; n++) {
      const id = writer + "-" + n;
      handle("claude", "PreToolUse", { session_id, cwd, tool_use_id: id, tool_name: "Bash", tool_input: { command: "echo " + id + " ${padding}" } });
    }`;
  const start = (writer: number): Promise<unknown> =>
    promisify(execFile)(process.execPath, ["-e", script, hook, cwd, String(writer)], { env });
  await Promise.all(Array.from({ length: WRITERS }, (_, writer) => start(writer)));
  const inputs = events().flatMap((event) =>
    event.type === "call" && event.conversation.startsWith("shared-") ? [event.input] : [],
  );
  const whole = new Set(inputs.filter((input) => input?.replace(/^echo \d+-\d+ /, "") === padding));
  return {
    "Concurrent writers": WRITERS,
    "Calls made": WRITERS * CALLS_EACH,
    Lost: WRITERS * CALLS_EACH - whole.size,
    "Garbled or repeated": inputs.length - whole.size,
    Faults: recentFaults().length,
  };
}
