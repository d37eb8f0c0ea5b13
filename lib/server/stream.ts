import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Cursor } from "../guard/event.ts";
import { followLog, readLog } from "../guard/log-reader.ts";
import { type Access, isAddressedToUs } from "./access.ts";
import { STREAM_PATH, STREAM_PROTOCOL, type StreamMessage } from "./protocol.ts";

/** A page this far behind, such as a frozen tab, is dropped. It resumes from its cursor. */
const MAX_UNSENT_BYTES = 32 * 1024 * 1024;
/** A stream ends with its token. A timer set for that moment would run late after the machine has slept. */
const RECHECK_MS = 1000;

export interface EventStream {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): void;
}

/** The activity log over WebSocket. The page owns its cursor, so a restart of the server loses nothing. */
export function createEventStream(access: Access): EventStream {
  // Pages only listen.
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: 1,
    handleProtocols: () => STREAM_PROTOCOL,
  });
  return {
    upgrade(request, socket, head) {
      const refuse = (status: number): void => {
        socket.on("error", () => socket.destroy());
        socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () =>
          socket.destroy(),
        );
      };
      const [path, query] = (request.url ?? "").split("?");
      const [protocol, token] = request.headers["sec-websocket-protocol"]?.split(",") ?? [];
      if (!isAddressedToUs(request)) return refuse(403);
      if (protocol !== STREAM_PROTOCOL || !access.admits(token?.trim())) return refuse(401);
      if (path !== STREAM_PATH) return refuse(404);
      const cursor = parseCursor(query);
      if (!cursor) return refuse(400);
      sockets.handleUpgrade(request, socket, head, (page) => {
        page.on("error", () => page.terminate());
        const watch = setInterval(() => access.admits(token?.trim()) || page.terminate(), RECHECK_MS);
        page.on("close", () => clearInterval(watch));
        feed(page, cursor).catch((error: Error) => {
          console.error(`crewloop: the activity log cannot be read: ${error.message}`);
          page.terminate();
        });
      });
    },
    close() {
      for (const page of sockets.clients) page.terminate();
    },
  };
}

function parseCursor(query: string | undefined): Cursor | undefined {
  const places = [...new URLSearchParams(query)];
  if (!places.every(([, offset]) => /^\d{1,15}$/.test(offset))) return undefined;
  return Object.fromEntries(places.map(([day, offset]) => [day, Number(offset)]));
}

async function feed(page: WebSocket, from: Cursor): Promise<void> {
  const send = (message: StreamMessage): Promise<unknown> =>
    new Promise((sent) => page.send(JSON.stringify(message), sent));
  const isOpen = (): boolean => page.readyState === page.OPEN;

  // The backlog goes one batch at a time, so that its size costs the server no memory.
  let cursor = from;
  for (const batch of readLog(from)) {
    cursor = batch.cursor;
    await send({ type: "events", ...batch });
    if (!isOpen()) return;
  }
  const stop = followLog(cursor, (batch) => {
    if (page.bufferedAmount > MAX_UNSENT_BYTES) page.terminate();
    else void send({ type: "events", ...batch });
  });
  page.on("close", stop);
  await send({ type: "caught-up" });
}
