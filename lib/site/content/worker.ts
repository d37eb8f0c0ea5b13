import { parentPort, workerData } from "node:worker_threads";
import { writeCatalogue } from "./catalogue.ts";
import { writeManualSearch } from "./manual.ts";

export const JOBS = { catalogue: writeCatalogue, manual: writeManualSearch };

export type Jobs = typeof JOBS;

// This file is also loaded as a plain module, by `inThisThread`.
if (workerData?.crewloopJob) {
  const { crewloopJob, input } = workerData as { crewloopJob: keyof Jobs; input: never };
  Promise.resolve(JOBS[crewloopJob](input)).then((result) => parentPort?.postMessage(result));
}
