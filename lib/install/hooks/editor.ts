import type { Span } from "../../base/source-file.ts";

/** What runs for one event. */
export interface Handler {
  command: string;
  /** Such as the timeout, in the agent's own keys and units. */
  options: Record<string, string | number>;
}

/** Puts one agent's hooks into the text of one kind of file. Each method throws `Unreadable` for text that it cannot edit. */
export interface Editor {
  /** The events for which the text has a hook of ours. */
  events(text: string): string[];
  /** The commands of those hooks. */
  commands(text: string): string[];
  /** The text with exactly our current hooks in it. */
  add(text: string): string;
  /** The text with none of our hooks in it. */
  remove(text: string): string;
  /** Whether text with no hooks of ours is no more than the frame that `add` makes for them. */
  isBare(text: string): boolean;
}

export class Unreadable extends Error {
  readonly line: number;

  constructor(message: string, text: string, offset: number) {
    super(message);
    this.line = lineAt(text, offset);
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** One of our hooks, as it stands in a file. */
export interface Found {
  event: string;
  command: string;
  /** Where the command's string is written. */
  literal: Span;
  /** The file's text without this hook. */
  cut(): string;
}

/** What differs between settings formats. Both methods parse the text afresh. */
export interface Format {
  find(text: string): Found[];
  append(text: string, event: string, handler: Handler): string;
  isBare(text: string): boolean;
}

/** Makes one small change at a time, and parses the result before the next. */
export function settingsEditor(format: Format, wanted: ReadonlyMap<string, Handler>): Editor {
  const step = (text: string, handlers: ReadonlyMap<string, Handler>): string => {
    const missing = new Map(handlers);
    for (const { event, command, literal, cut } of format.find(text)) {
      const handler = missing.get(event);
      if (!handler) return cut();
      // In place, which keeps a timeout or matcher that the user set, and the positions by which Codex trusts hooks.
      if (command !== handler.command) return splice(text, literal, JSON.stringify(handler.command));
      missing.delete(event);
    }
    const [next] = missing;
    return next ? format.append(text, ...next) : text;
  };
  const settle = (text: string, handlers: ReadonlyMap<string, Handler>): string => {
    const next = step(text, handlers);
    return next === text ? text : settle(next, handlers);
  };
  return {
    events: (text) => format.find(text).map(({ event }) => event),
    commands: (text) => format.find(text).map(({ command }) => command),
    add: (text) => settle(text, wanted),
    remove: (text) => settle(text, new Map()),
    isBare: format.isBare,
  };
}

export function splice(text: string, { start, end }: Span, replacement: string = ""): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
