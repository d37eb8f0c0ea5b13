import { CrewLoopError } from "../base/errors.ts";
import { ProcessLock } from "../base/lock.ts";
import { stateFolder } from "../base/state.ts";

export function installLock(): ProcessLock {
  return new ProcessLock(stateFolder({ create: true }), "install.");
}

/** Runs one install or uninstall at a time. */
export async function withInstallLock<T>(work: () => Promise<T>): Promise<T> {
  const lock = installLock();
  await lock.acquire({
    timeoutMs: 120_000,
    onWait: (pid) => process.stderr.write(`Waiting for another install or uninstall (process ${pid}).\n`),
    timeoutError: (pid) =>
      new CrewLoopError(
        `Another install or uninstall (process ${pid}) is still running.`,
        "Wait for it or end it, then run the command again.",
      ),
  });
  return work().finally(() => lock.release());
}
