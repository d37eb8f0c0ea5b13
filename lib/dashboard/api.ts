import { knowsToken } from "../server/proof.ts";
import { type Failure, TICKET_FRAGMENT } from "../server/protocol.ts";

/**
 * This browser's own token, which ends with the server. Local storage shares it among this port's tabs.
 * A cookie would go to every port on the host.
 */
const TOKEN_KEY = "crewloop.session.v1";

// Earlier versions kept the user's lasting token here.
localStorage.removeItem("crewloop.token.v1");

export function storedToken(): string | null {
  return localStorage.getItem(TOKEN_KEY);
}

async function send<Reply>(path: string, request: RequestInit): Promise<Reply> {
  const response = await fetch(path, request);
  const reply = await response.json();
  if (response.ok) return reply;
  const { message, help } = reply as Failure;
  throw new Error(`${message} ${help}`);
}

/** GETs `/api<path>`, or POSTs a body to it. A failure's message is fit to show. */
export async function api<Reply>(path: string, body?: object): Promise<Reply> {
  const token = storedToken();
  if (!token || !(await knowsToken(location.origin, token).catch(() => false)))
    throw new Error("The server has stopped, or this sign-in has ended. Run `crewloop dashboard`.");
  const headers = { authorization: `Bearer ${token}` };
  return send(`/api${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
}

/** Trades a ticket in the address, if there is one, for a token. */
export async function redeemTicket(): Promise<void> {
  if (!location.hash.startsWith(TICKET_FRAGMENT)) return;
  const ticket = location.hash.slice(TICKET_FRAGMENT.length);
  location.replace("#/");
  // A spent ticket is no fault in a browser that already has a token, and any other is shown as signed out.
  const reply = await send<{ token: string }>("/sign-in", { method: "POST", body: ticket }).catch(
    () => undefined,
  );
  if (reply) localStorage.setItem(TOKEN_KEY, reply.token);
}
