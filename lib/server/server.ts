import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { CrewLoopError, systemCode } from "../base/errors.ts";
import { Scheduler } from "../team/routines/scheduler.ts";
import { Access, LOOPBACK, newSecret } from "./access.ts";
import { createApp } from "./app.ts";
import { type RunningServer, urlOf } from "./client.ts";
import { readRecord, writeRecord } from "./record.ts";
import { createEventStream } from "./stream.ts";
import { hostWorkspace } from "./workspace-routes.ts";

const PORT_FAULTS: Record<string, string> = {
  EADDRINUSE: "is taken by another program",
  EACCES: "is not open to this user",
};

export interface StartedServer extends RunningServer {
  stop(): Promise<void>;
}

/** Listens on loopback and records itself for `findServer`. Port 0 takes any that is free. */
export async function startServer(port: number): Promise<StartedServer> {
  const earlier = readRecord();
  const token = earlier && !earlier.isExposed ? earlier.token : newSecret();
  const access = new Access(token);
  const stream = createEventStream(access);
  const server = createServer();
  server.on("upgrade", stream.upgrade);

  await once(server.listen(port, LOOPBACK), "listening").catch((error: unknown) => {
    const fault = PORT_FAULTS[systemCode(error) ?? ""];
    if (!fault) throw error;
    throw new CrewLoopError(
      `Port ${port} ${fault}.`,
      "Choose another with --port or CREWLOOP_DASHBOARD_PORT.",
    );
  });
  const record = { token, port: (server.address() as AddressInfo).port, pid: process.pid };
  // Who owns the workspace is settled by who listens, so it opens second, and early requests wait for it.
  const hosting = hostWorkspace();
  const app = hosting.then((workspace) => createApp(access, workspace));
  const respond: Parameters<typeof getRequestListener>[0] = async (...args) => (await app).fetch(...args);
  server.on("request", getRequestListener(respond, { overrideGlobalObjects: false }));
  try {
    await app;
    writeRecord(record);
  } catch (error) {
    server.close().closeAllConnections();
    throw error;
  }
  const scheduler = new Scheduler(await hosting, urlOf(record.port));
  return {
    url: urlOf(record.port),
    token,
    pid: record.pid,
    async stop() {
      stream.close();
      scheduler.stop();
      // The port is given up last, as it is the sign that the workspace is still in use.
      server.removeAllListeners("request").on("request", ({ socket }) => socket.destroy());
      server.closeAllConnections();
      await (await hosting).close();
      server.close().closeAllConnections();
      await once(server, "close");
      if (readRecord()?.pid === record.pid) writeRecord({ token });
    },
  };
}
