import type { AgentId } from "../../agents/agent.ts";
import type { LoggedEvent, ToolResult } from "../../guard/event.ts";

/** `unanswered`: the turn ended, or long went by, and the agent reported no result. */
export type CallStatus = "running" | "done" | "failed" | "refused" | "unanswered";

/** An agent that is killed says nothing, so silence for this long ends its turn. */
export const SILENCE_MS = 30 * 60_000;

/** A shorter prompt is an answer to a menu, such as "1" or "go ahead". */
const SHORTEST_TITLE = 12;

/** One row of the timeline: an event, with its result if it is a call. */
export interface Entry {
  /** Its place among all entries. */
  order: number;
  event: LoggedEvent;
  conversation: Conversation;
  result?: ToolResult;
  /** Of a call, or of a result whose call was not logged. */
  status?: CallStatus;
}

export interface Conversation {
  key: string;
  agent: AgentId;
  id: string;
  /** The first prompt that was kept and says something. */
  title?: string;
  state: "working" | "waiting" | "ended";
  /** The latest event outside a subagent, which tells the project and the active role. */
  latest: LoggedEvent;
  lastTime: number;
  entries: Entry[];
  running: Set<Entry>;
  calls: number;
  refusals: number;
}

/** The log, folded into conversations and calls as its events arrive. */
export class ActivityModel {
  /** Oldest first, and only ever appended to. */
  readonly entries: Entry[] = [];
  /** For each event, the entry that it made or completed. A reader keeps its place here to see what is new. */
  readonly touched: Entry[] = [];
  readonly conversations = new Map<string, Conversation>();
  /** Every role that has been active. */
  readonly roles = new Set<string>();
  readonly #awaitingResult = new Map<string, Entry>();

  add(events: readonly LoggedEvent[]): void {
    for (const event of events) {
      const conversation = this.#conversationOf(event);
      this.touched.push(this.#complete(event) ?? this.#enter(event, conversation));
      advance(conversation, event);
      if (event.role) this.roles.add(event.role);
    }
  }

  /** Those that are still shown as working, though they have long been silent. */
  silent(now: number): Conversation[] {
    return [...this.conversations.values()].filter(
      ({ state, lastTime }) => state === "working" && now - lastTime > SILENCE_MS,
    );
  }

  #conversationOf(event: LoggedEvent): Conversation {
    const { agent, conversation: id, time } = event;
    const key = `${agent}:${id}`;
    const conversation = this.conversations.get(key) ?? {
      key,
      agent,
      id,
      state: "waiting",
      latest: event,
      lastTime: time,
      entries: [],
      running: new Set(),
      calls: 0,
      refusals: 0,
    };
    this.conversations.set(key, conversation);
    return conversation;
  }

  #complete(event: LoggedEvent): Entry | undefined {
    if (event.type !== "result") return undefined;
    const entry = this.#awaitingResult.get(event.call);
    this.#awaitingResult.delete(event.call);
    entry?.conversation.running.delete(entry);
    return entry && Object.assign(entry, outcomeOf(event));
  }

  #enter(event: LoggedEvent, conversation: Conversation): Entry {
    const entry: Entry = {
      order: this.entries.length,
      event,
      conversation,
      ...(event.type === "result" && outcomeOf(event)),
    };
    if (event.type === "call") {
      entry.status = event.refusal === undefined ? "running" : "refused";
      if (entry.status === "running") {
        conversation.running.add(entry);
        this.#awaitingResult.set(event.call, entry);
      }
    }
    if (entry.status) conversation.calls++;
    if (entry.status === "refused") conversation.refusals++;
    conversation.entries.push(entry);
    this.entries.push(entry);
    return entry;
  }
}

function outcomeOf(result: ToolResult): Pick<Entry, "result" | "status"> {
  return { result, status: result.failed ? "failed" : "done" };
}

function advance(conversation: Conversation, event: LoggedEvent): void {
  conversation.lastTime = Math.max(conversation.lastTime, event.time);
  if (event.type === "call" || event.type === "prompt") conversation.state = "working";
  if (event.subagent) return;
  conversation.latest = event;
  if (event.type === "prompt" && (event.text?.length ?? 0) >= SHORTEST_TITLE)
    conversation.title ??= event.text;
  if (event.type === "start" || event.type === "stop") endTurn(conversation);
  if (event.type === "end") endTurn(conversation, "ended");
}

export function endTurn(conversation: Conversation, state: "waiting" | "ended" = "waiting"): void {
  conversation.state = state;
  for (const entry of conversation.running) entry.status = "unanswered";
  conversation.running.clear();
}
