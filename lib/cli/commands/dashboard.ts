import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { CrewLoopError } from "../../base/errors.ts";
import { list } from "../../base/words.ts";
import { TICKET_MINUTES } from "../../server/access.ts";
import { findServer, type RunningServer, signInLink } from "../../server/client.ts";
import { BACKGROUND_VARIABLE, startInBackground } from "../../server/on-demand.ts";
import { openBrowser } from "../../server/open-browser.ts";
import { type StartedServer, startServer } from "../../server/server.ts";

interface Options {
  port: string;
  open: boolean;
}

export async function run(options: Options): Promise<number> {
  const port = parsePort(options.port);
  const ending = new EventEmitter();
  const ended = once(ending, "end");
  const end = (cause: "signal" | "stop"): boolean => ending.emit("end", cause);
  const server = (await findServer()) ?? (await startServer(port, () => end("stop")).catch(findOtherServer));
  if (!isStarted(server)) {
    await announce(server, `is already running at ${server.url} (process ${server.pid}).`, options);
    return 0;
  }
  // Not `once`: a closing terminal, or npx, sends its signal twice.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => end("signal"));
  try {
    await announce(server, `is running at ${server.url}. Press Ctrl+C to stop it.`, options);
  } catch (error) {
    await server.stop();
    throw error;
  }
  const [cause] = await ended;
  const routines = await server.stop();
  if (routines.length === 0) return 0;
  // To standard error, where a write cannot fail the command once the terminal is gone.
  if (cause === "stop" || process.env[BACKGROUND_VARIABLE]) {
    console.error(
      `The server has stopped. These routines will not run until it starts again: ${list(routines)}.`,
    );
    return 0;
  }
  console.error(`Starting a background server for these routines: ${list(routines)}.`);
  const { pid } = await startInBackground(Number(new URL(server.url).port));
  console.error(`They keep running in process ${pid}. To stop them, run \`crewloop workspace stop\`.`);
  return 0;
}

function isStarted(server: RunningServer): server is StartedServer {
  return "stop" in server;
}

/** The port may have just gone to another run of this command, which has yet to record itself. */
async function findOtherServer(error: unknown): Promise<RunningServer> {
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
    `The dashboard ${state}\nThis link signs in one browser, and expires in ${TICKET_MINUTES} minutes:\n  ${link}\n`,
  );
  if (open) openBrowser(await signInLink(server));
}
