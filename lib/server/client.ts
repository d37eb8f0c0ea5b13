// How a command reaches the running server. It loads none of the server's code.

import { CrewLoopError } from "../base/errors.ts";
import { LOOPBACK } from "./access.ts";
import { knowsToken } from "./proof.ts";
import { type Failure, TICKET_FRAGMENT } from "./protocol.ts";
import { readRecord } from "./record.ts";

export interface RunningServer {
  /** Such as `http://127.0.0.1:7890`. */
  url: string;
  token: string;
  pid: number;
}

export function urlOf(port: number): string {
  return `http://${LOOPBACK}:${port}`;
}

/** This user's server, if it runs. */
export async function findServer(): Promise<RunningServer | undefined> {
  const { token, port, pid } = readRecord() ?? {};
  if (!token || !port || !pid) return undefined;
  const url = urlOf(port);
  return (await knowsToken(url, token).catch(() => false)) ? { url, token, pid } : undefined;
}

/** Calls the API as the user. A refusal is thrown with the server's own words. */
export async function callServer<Reply>(
  { url, token }: RunningServer,
  path: string,
  request: Omit<RequestInit, "headers"> = {},
): Promise<Reply> {
  const response = await fetch(url + path, {
    ...request,
    headers: { authorization: `Bearer ${token}` },
  }).catch((error: Error) => {
    // Among the causes is a port that browsers refuse, such as 6000.
    const cause = (error.cause instanceof Error ? error.cause : error).message;
    throw new CrewLoopError(
      `The server at ${url} cannot be reached: ${cause}.`,
      "Run `crewloop dashboard`, on another port if needed.",
    );
  });
  const body: unknown = await response.json();
  if (response.ok) return body as Reply;
  const { message, help } = body as Failure;
  throw new CrewLoopError(message, help);
}

/** An address that signs one browser in, once. */
export async function signInLink(server: RunningServer): Promise<string> {
  const { ticket } = await callServer<{ ticket: string }>(server, "/api/tickets", { method: "POST" });
  return `${server.url}/${TICKET_FRAGMENT}${ticket}`;
}
