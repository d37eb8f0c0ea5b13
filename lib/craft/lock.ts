import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CrewLoopError } from "../base/errors.ts";
import { ProcessLock } from "../base/lock.ts";
import { createFolder, type Project } from "./project.ts";

export const POLL_MS = 250;

const stopRequestFor = ({ locks }: Project, pid: number): string => join(locks, `${pid}.stop`);

/** The other process that is working on a project, if there is one. */
export function lockHolder(project: Project): number | undefined {
  return new ProcessLock(project.locks).holder();
}

/** Runs one command at a time in a project, and tells it when it is asked to stop. */
export async function withLock<T>(
  project: Project,
  work: (stopped: AbortSignal) => T | Promise<T>,
): Promise<T> {
  createFolder(project);
  const lock = new ProcessLock(project.locks);
  await lock.acquire({
    timeoutError: (pid) =>
      new CrewLoopError(
        `Craft is already running in this project, as process ${pid}.`,
        "Wait for it, or run `crewloop craft stop`.",
      ),
  });
  for (const name of readdirSync(project.locks))
    if (name.endsWith(".stop")) rmSync(join(project.locks, name), { force: true });
  const request = stopRequestFor(project, process.pid);

  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, stop);
  const pulse = setInterval(() => {
    if (existsSync(request)) stop();
    if (!existsSync(lock.pathOf(process.pid))) lock.claim();
  }, POLL_MS);
  try {
    return await work(stopper.signal);
  } finally {
    clearInterval(pulse);
    for (const signal of signals) process.off(signal, stop);
    rmSync(request, { force: true });
    lock.release();
  }
}

/** Asks by a file, which works on every system and can hit no other process. Says whether anything was running. */
export async function stopRun(project: Project): Promise<boolean> {
  const pid = lockHolder(project);
  if (pid === undefined) return false;
  writeFileSync(stopRequestFor(project, pid), "");
  for (const deadline = Date.now() + 60_000; lockHolder(project) === pid; await sleep(50)) {
    if (Date.now() > deadline)
      throw new CrewLoopError(
        `Process ${pid} did not stop.`,
        "End it yourself. The next run resumes safely.",
      );
  }
  return true;
}
