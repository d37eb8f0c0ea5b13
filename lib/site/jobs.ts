import { createRequire } from "node:module";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageRoot } from "../base/package.ts";
import type { Jobs } from "./content/worker.ts";

const JOBS_FILE = join(packageRoot, "dist/docusaurus/worker.cjs");

/** Runs a job in a thread of its own, whose memory is handed back before the bundler starts. */
export function inWorker<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const worker = new Worker(JOBS_FILE, { workerData: { crewloopJob: name, input } });
  return new Promise((resolve, reject) => {
    worker.on("error", reject).on("message", (result) => worker.terminate().then(() => resolve(result)));
  });
}

/** For an input that holds functions, which cannot be passed to another thread. */
export const inThisThread: typeof inWorker = (name, input) =>
  Promise.resolve(createRequire(JOBS_FILE)(JOBS_FILE).JOBS[name](input));

/** One run at a time. All the calls made during a run, as when git switches branches, share the next one. */
export function coalesced<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return work();
    });
    running = next.catch(() => undefined);
    return next;
  };
}
