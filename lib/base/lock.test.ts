import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { ProcessLock } from "./lock.ts";

const system = vi.hoisted(() => ({ hasProc: true }));
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const readFileSync = (path, options) =>
    fs.readFileSync(system.hasProc ? path : path.replace(/^\/proc/, "/no-proc"), options);
  return { ...fs, readFileSync };
});

const waiting = { timeoutMs: 100, timeoutError: (pid) => new Error(`held by ${pid}`) };

function start(program, args, options = {}) {
  const child = spawn(program, args, options);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

/** Runs `code` in a process of its own, with `lock` and `waiting` in scope. */
function contender(folder, code) {
  const contents = `import fs from "node:fs"; import { ProcessLock } from "./lock.ts";
    const lock = new ProcessLock(${JSON.stringify(folder)});
    const waiting = { timeoutMs: 50000, timeoutError: Error }; ${code}`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = buildSync({ stdin, bundle: true, platform: "node", write: false });
  return start(process.execPath, ["--input-type=commonjs", "--eval", outputFiles[0].text], { cwd: folder });
}

test("processes that contend for the lock never hold it together", async () => {
  const folder = tempTree({ count: "0" });
  const code = `for (let n = 0; n < 50; n++) {
    lock.acquireSync(waiting);
    fs.writeFileSync("count", String(Number(fs.readFileSync("count", "utf8")) + 1));
    lock.release();
  }`;
  await Promise.all(Array.from({ length: 6 }, () => once(contender(folder, code), "exit")));
  expect(readFileSync(join(folder, "count"), "utf8")).toBe("300");
  expect(readdirSync(folder)).toEqual(["count"]);
});

test.runIf(process.platform === "linux")("a claim goes by its process, whatever the clock says", async () => {
  const folder = tempTree();
  const holder = contender(folder, "lock.acquireSync(waiting); console.log(); setInterval(() => {}, 1000);");
  await once(holder.stdout, "data");
  const lock = new ProcessLock(folder);
  utimesSync(lock.pathOf(holder.pid), 0, 0);
  expect(lock.holder()).toBe(holder.pid);

  // The same claim, as if its id had gone to another process a moment later.
  writeFileSync(lock.pathOf(process.ppid), readFileSync(lock.pathOf(holder.pid)));
  holder.kill("SIGKILL");
  await once(holder, "exit");
  await lock.acquire(waiting);
  expect(readdirSync(folder)).toEqual([`${process.pid}.lock`]);
});

describe.each([true, false])("with /proc: %s", (hasProc) => {
  /** An empty claim, as older versions and systems without /proc write it, seen a minute later. */
  function claimedBy(pid) {
    const lock = new ProcessLock(tempTree({ [`${pid}.lock`]: "" }));
    system.hasProc = hasProc;
    if (!hasProc) vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => {
      system.hasProc = true;
      vi.useRealTimers();
    });
    return lock;
  }

  test("a claim holds unless it is older than the process", () => {
    const { pid } = start("sleep", ["60"]);
    const lock = claimedBy(pid);
    expect(lock.holder()).toBe(pid);
    const before = new Date(vi.getRealSystemTime() - 10_000);
    utimesSync(lock.pathOf(pid), before, before);
    expect(lock.holder()).toBeUndefined();
  });

  test("a killed process that its parent has not collected holds nothing", async () => {
    const parent = start("sh", ["-c", "sleep 60 & echo $!; exec sleep 60"]);
    const pid = Number(await once(parent.stdout, "data"));
    const lock = claimedBy(pid);
    expect(lock.holder()).toBe(pid);
    process.kill(pid, "SIGKILL");
    await expect.poll(() => lock.holder()).toBeUndefined();
  });
});
