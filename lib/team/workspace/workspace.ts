import { join } from "node:path";
import { stateFolder } from "../../base/state.ts";
import { settleInterruptedSends } from "./emails.ts";
import { own } from "./owner.ts";
import { type Migration, Store } from "./store.ts";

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
  /** The port that this server already listens on. */
  port: number;
  migrations: readonly Migration[];
  folder?: string;
  env?: NodeJS.ProcessEnv;
}

export async function openWorkspace({
  port,
  migrations,
  folder = join(stateFolder({ create: true }), "workspace"),
  env = process.env,
}: WorkspaceOptions): Promise<Workspace> {
  const letGo = await own(folder, port);
  const store = await Store.open(join(folder, "workspace.db"), migrations).catch((error: unknown) => {
    letGo();
    throw error;
  });
  settleInterruptedSends(store);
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
      letGo();
    },
  };
}
