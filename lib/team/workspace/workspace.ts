import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { CrewLoopError } from "../../base/errors.ts";
import { ProcessLock } from "../../base/lock.ts";
import { stateFolder } from "../../base/state.ts";
import { settleInterruptedSends } from "./emails.ts";
import { type Migration, Store } from "./store.ts";

export const DATABASE_FILE = "workspace.db";

/** The open workspace, in the one server that hosts it. */
export interface Workspace {
  store: Store;
  /** The server's environment, with its credentials. */
  env: NodeJS.ProcessEnv;
  /** Keeps the store open until `work`, which has yet to record its outcome, is over. */
  finishing<Result>(work: Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export interface WorkspaceOptions {
  migrations: readonly Migration[];
  folder?: string;
  env?: NodeJS.ProcessEnv;
}

export async function openWorkspace({
  migrations,
  folder = join(stateFolder({ create: true }), "workspace"),
  env = process.env,
}: WorkspaceOptions): Promise<Workspace> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new ProcessLock(join(folder, "owners"));
  await lock.acquire({
    timeoutError: (pid) =>
      new CrewLoopError(
        `Another server, process ${pid}, has the workspace open.`,
        "End that process, then try again.",
      ),
  });
  const store = await Store.open(join(folder, DATABASE_FILE), migrations).catch((error: unknown) => {
    lock.release();
    throw error;
  });
  try {
    settleInterruptedSends(store);
  } catch (error) {
    store.close();
    lock.release();
    throw error;
  }
  const unfinished = new Set<Promise<unknown>>();
  return {
    store,
    env,
    finishing(work) {
      unfinished.add(work);
      return work.finally(() => unfinished.delete(work));
    },
    async close() {
      while (unfinished.size > 0) await Promise.allSettled(unfinished);
      store.close();
      lock.release();
    },
  };
}
