import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { proofOf } from "./proof.ts";
import { SESSION_HOURS } from "./protocol.ts";

export const LOOPBACK = "127.0.0.1";
export const TICKET_MINUTES = 10;

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/**
 * Whether a request names this server and, if a page sent it, comes from this server's page.
 * The first stops a site whose name resolves to loopback; the second stops every other page, on local ports too.
 */
export function isAddressedToUs({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const names = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  return names.some((name) => host === name && (origin === undefined || origin === `http://${name}`));
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

interface Session {
  token: string;
  endsAt: number;
}

/**
 * Who is let in. The user's own token is for commands, and never reaches a browser: whatever a page stores can be read
 * by any program that serves this port later. So a browser trades a ticket for a token of its own, which only this
 * process knows. A ticket may show in a terminal or in history, as it works once.
 */
export class Access {
  readonly #token: string;
  readonly #ticketExpiry = new Map<string, number>();
  /** By the id of their token. */
  readonly #sessions = new Map<string, Session>();

  constructor(token: string) {
    this.#token = token;
  }

  isOwner(token: string | undefined): boolean {
    return token !== undefined && timingSafeEqual(digest(token), digest(this.#token));
  }

  admits(token: string | undefined): boolean {
    return this.isOwner(token) || (token !== undefined && this.#session(idOf(token)) !== undefined);
  }

  /** Shows that we know the browser's token with this id, or else the user's own. */
  prove(host: string, challenge: string, id: string = ""): Promise<string> {
    return proofOf(this.#session(id)?.token ?? this.#token, host, challenge);
  }

  issueTicket(): string {
    const ticket = newSecret();
    this.#ticketExpiry.set(ticket, Date.now() + TICKET_MINUTES * 60_000);
    return ticket;
  }

  /** A new token for one browser, if the ticket is good. */
  redeem(ticket: string): string | undefined {
    const expiry = this.#ticketExpiry.get(ticket) ?? 0;
    this.#ticketExpiry.delete(ticket);
    if (expiry <= Date.now()) return undefined;
    const token = newSecret();
    this.#sessions.set(idOf(token), { token, endsAt: Date.now() + SESSION_HOURS * 3600_000 });
    return token;
  }

  #session(id: string): Session | undefined {
    const session = this.#sessions.get(id);
    return session && session.endsAt > Date.now() ? session : undefined;
  }
}

/** The same as the `tokenId` that a page sends. */
function idOf(token: string): string {
  return digest(token).toString("base64");
}
