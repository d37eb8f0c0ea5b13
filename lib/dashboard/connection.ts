import type { Cursor, LoggedEvent } from "../guard/event.ts";
import { knowsToken } from "../server/proof.ts";
import { STREAM_PATH, STREAM_PROTOCOL, type StreamMessage } from "../server/protocol.ts";
import { redeemTicket, storedToken } from "./api.ts";
import { Store } from "./store.ts";

const RETRY_MS = 1000;

export type ConnectionStatus = "loading" | "live" | "offline" | "signed-out";

export const connection = new Store({ status: "loading" as ConnectionStatus, hasBeenLive: false });

function report(status: ConnectionStatus): void {
  if (status === connection.state.status) return;
  connection.update((state) => {
    state.status = status;
    state.hasBeenLive ||= status === "live";
  });
}

/** Hands over every logged event exactly once, for as long as the page is open. */
export async function connect(onEvents: (events: LoggedEvent[]) => void): Promise<never> {
  let cursor: Cursor = {};
  const receive = (message: StreamMessage): void => {
    if (message.type === "events") {
      cursor = message.cursor;
      onEvents(message.events);
    } else report("live");
  };
  addEventListener("hashchange", redeemTicket);
  await redeemTicket();

  for (;;) {
    // Read each time, since a link opened in this tab or another may have brought a new one.
    const token = storedToken();
    try {
      if (token && (await knowsToken(location.origin, token))) {
        report("loading");
        await listen(token, cursor, receive);
        report("offline");
      } else report("signed-out");
    } catch {
      report("offline");
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Settles when the connection ends. */
function listen(token: string, cursor: Cursor, receive: (message: StreamMessage) => void): Promise<unknown> {
  const query = new URLSearchParams(Object.entries(cursor).map(([day, offset]) => [day, String(offset)]));
  const socket = new WebSocket(`ws://${location.host}${STREAM_PATH}?${query}`, [STREAM_PROTOCOL, token]);
  socket.addEventListener("message", ({ data }) => receive(JSON.parse(data)));
  return new Promise((closed) => socket.addEventListener("close", closed));
}
