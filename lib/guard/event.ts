// Types only, so that a browser page can share them.

import type { AgentId } from "../agents/agent.ts";

/** What a tool does, whatever its agent calls it. */
export type ToolKind = "shell" | "write" | "read" | "skill" | "other";

/**
 * One thing that happened in an agent's conversation.
 * Fields marked "in a role" are kept only while a crew role is active, with secrets masked and long text cut.
 */
export type ActivityEvent = EventContext & EventDetail;

export interface EventContext {
  /** Milliseconds since 1970. */
  time: number;
  agent: AgentId;
  /** The agent's own id for the conversation. */
  conversation: string;
  subagent?: string;
  cwd: string;
  /** The root of the repository that holds `cwd`, or else `cwd`. */
  project: string;
  /** The role that is active after this event, and its crew. */
  role?: string;
  crew?: string;
  /** While a supporting role is active, the core role that called it. */
  caller?: string;
}

export type EventDetail = Lifecycle | Prompt | ToolCall | ToolResult | RoleChange;

/** `stop`: the agent has finished its turn and waits for the person. */
export interface Lifecycle {
  type: "start" | "stop" | "end";
}

export interface Prompt {
  type: "prompt";
  /** In a role. */
  text?: string;
}

export interface ToolCall {
  type: "call";
  /** Ours, and unique in the log. The result carries the same, also for agents that give their calls no id. */
  call: string;
  /** The agent's name for the tool. */
  tool: string;
  kind: ToolKind;
  /** Absolute paths. */
  reads?: string[];
  writes?: string[];
  /** The skill that it loads. */
  skill?: string;
  /** In a role: a shell tool's command, or any other tool's arguments as JSON. */
  input?: string;
  /** What the model was told, if the guard refused. No result follows a refused call. */
  refusal?: string;
}

export interface ToolResult {
  type: "result";
  call: string;
  tool: string;
  failed: boolean;
  /** Missing if the call was not seen. */
  durationMs?: number;
  /** In a role. */
  output?: string;
}

/** The active role became `role`. With no `role`, the guard was released. */
export interface RoleChange {
  type: "role";
  from?: string;
  /** `skill`: the model loaded it. `prompt`: the person's prompt did it. `person`: set from outside the agent. */
  by: "skill" | "prompt" | "person";
}

/** An event as read from the log. `id` is unique, and the same on every reading. */
export type LoggedEvent = ActivityEvent & { id: string };

/** How far the log has been read: bytes, by day. Plain data; `{}` is the beginning. */
export type Cursor = Readonly<Record<string, number>>;
