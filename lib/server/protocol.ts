// What the server and its page agree on. The page bundles this file, so it imports only types.

import type { AgentId } from "../agents/agent.ts";
import type { Crew } from "../crew/crew.ts";
import type { Cursor, LoggedEvent } from "../guard/event.ts";

export const STREAM_PATH = "/api/events";
/** A browser can set no header on a WebSocket, so it offers this subprotocol, and its token as a second one. */
export const STREAM_PROTOCOL = "crewloop.v1";
/** A sign-in link ends with this and a ticket. Browsers send no fragment to a server. */
export const TICKET_FRAGMENT = "#ticket=";
/** The longest that a browser stays signed in, if the server runs that long. */
export const SESSION_HOURS = 12;

/** Events after the cursor that the page connected with, oldest first. `caught-up` ends the backlog. */
export type StreamMessage = { type: "events"; events: LoggedEvent[]; cursor: Cursor } | { type: "caught-up" };

export interface CrewView {
  crew: Crew;
  installed: string[];
  /** The flow diagram, and apart from it its style, which the page's policy would refuse inline. */
  svg: string;
  css: string;
}

/** Sets a conversation's active role, or with no `role` releases it. */
export interface RoleRequest {
  agent: AgentId;
  conversation: string;
  role?: string;
}

/** The body of every refusal. */
export interface Failure {
  message: string;
  help: string;
}
