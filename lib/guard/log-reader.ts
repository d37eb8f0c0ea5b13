import { closeSync, fstatSync, openSync, readSync, watch } from "node:fs";
import { basename, join } from "node:path";
import { unlessMissing } from "../base/errors.ts";
import type { Cursor, LoggedEvent } from "./event.ts";
import { LOG_VERSION } from "./log.ts";
import { createFolder, DAY_EXTENSION, filesIn, folderPath } from "./store.ts";

/** Far longer than any event, so a batch always holds a whole line. */
const BATCH_BYTES = 4 * 1024 * 1024;
const NEWLINE = 10;
/** Watching is quick but can miss a change, as on a network disk. */
const POLL_MS = 1000;

export interface Batch {
  events: LoggedEvent[];
  /** Read on from here for no gap and no repeat. */
  cursor: Cursor;
}

/** Everything logged after `from`, oldest first, a few megabytes at a time. */
export function* readLog(from: Cursor = {}): Generator<Batch> {
  const days = filesIn("log")
    .filter((name) => name.endsWith(DAY_EXTENSION))
    .map((name) => basename(name, DAY_EXTENSION));
  // Every day keeps its own place, since a slow writer may still append to yesterday.
  const cursor = Object.fromEntries(days.map((day) => [day, from[day] ?? 0]));
  for (const day of days) {
    for (;;) {
      const { start, bytes } = readLines(day, cursor[day] as number);
      if (bytes.length === 0) break;
      cursor[day] = start + bytes.length;
      yield { events: parseLines(bytes, day, start), cursor: { ...cursor } };
    }
  }
}

/** Hands over everything after `from` at once, then each new event as it is written. Gives a function that stops it. */
export function followLog(from: Cursor, onBatch: (batch: Batch) => void): () => void {
  let cursor = from;
  const catchUp = (): void => {
    for (const batch of readLog(cursor)) {
      cursor = batch.cursor;
      onBatch(batch);
    }
  };
  const watcher = watch(createFolder("log"), catchUp).on("error", () => watcher.close());
  const timer = setInterval(catchUp, POLL_MS);
  catchUp();
  return () => {
    watcher.close();
    clearInterval(timer);
  };
}

/** Whole lines only: the last may still be being written. */
function readLines(day: string, offset: number): { start: number; bytes: Buffer } {
  const file = unlessMissing(() => openSync(join(folderPath("log"), day + DAY_EXTENSION), "r"));
  if (file === undefined) return { start: offset, bytes: Buffer.alloc(0) };
  try {
    const { size } = fstatSync(file);
    // A file shorter than what was read of it has been deleted and begun again.
    const start = offset > size ? 0 : offset;
    const buffer = Buffer.allocUnsafe(Math.min(size - start, BATCH_BYTES));
    const read = buffer.subarray(0, readSync(file, buffer, { position: start }));
    const end = read.lastIndexOf(NEWLINE) + 1;
    return { start, bytes: end === 0 && read.length === BATCH_BYTES ? read : read.subarray(0, end) };
  } finally {
    closeSync(file);
  }
}

function parseLines(bytes: Buffer, day: string, offset: number): LoggedEvent[] {
  const events: LoggedEvent[] = [];
  for (let start = 0, end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
    try {
      const { version, ...event } = end > start ? JSON.parse(bytes.toString("utf8", start, end)) : {};
      if (version === LOG_VERSION) events.push(Object.assign(event, { id: `${day}:${offset + start}` }));
    } catch {
      // A damaged line costs only itself.
    }
    start = end + 1;
  }
  return events;
}
