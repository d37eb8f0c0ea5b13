import { setTimeout as sleep } from "node:timers/promises";
import { CrewLoopError } from "../../base/errors.ts";
import { TICKET_MINUTES } from "../../server/access.ts";
import { findServer, type RunningServer, signInLink } from "../../server/client.ts";
import { openBrowser } from "../../server/open-browser.ts";
import { type StartedServer, startServer } from "../../server/server.ts";

interface Options {
  port: string;
  open: boolean;
}

export async function run(options: Options): Promise<number> {
  const port = parsePort(options.port);
  const server = (await findServer()) ?? (await startServer(port).catch(findRival));
  if (!isStarted(server)) {
    await announce(server, `is already running at ${server.url} (process ${server.pid}).`, options);
    return 0;
  }
  const interrupted = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
  try {
    await announce(server, `is running at ${server.url}. Press Ctrl+C to stop it.`, options);
    await interrupted;
  } finally {
    await server.stop();
  }
  return 0;
}

function isStarted(server: RunningServer): server is StartedServer {
  return "stop" in server;
}

/** The port may have just gone to another run of this command, which is still opening the workspace. */
async function findRival(error: unknown): Promise<RunningServer> {
  for (let attempt = 0; attempt < 10; attempt++) {
    const server = await findServer();
    if (server) return server;
    await sleep(100);
  }
  throw error;
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text);
  throw new CrewLoopError(
    `${JSON.stringify(text)} is not a port.`,
    "Give --port or CREWLOOP_DASHBOARD_PORT a number up to 65535, or 0 for any free port.",
  );
}

async function announce(server: RunningServer, state: string, { open }: Options): Promise<void> {
  const link = await signInLink(server);
  process.stdout.write(
    `The dashboard ${state}\nThis link signs a browser in, once, within ${TICKET_MINUTES} minutes:\n  ${link}\n`,
  );
  if (open) openBrowser(await signInLink(server));
}
