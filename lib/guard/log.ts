// The activity log is one file of JSON lines for each day. Writers only ever append, so they need no lock.

import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { ActivityEvent } from "./event.ts";
import { createFolder, dayFile, expireOldFiles, PRIVATE_FILE } from "./store.ts";

export const LOG_VERSION = 1;

/** Appends events as they are: masking and cutting come first, in privacy.ts. */
export function appendEvents(events: readonly ActivityEvent[]): void {
  const path = join(createFolder("log"), dayFile());
  const isNewDay = !existsSync(path);
  const lines = events.map((event) => JSON.stringify({ version: LOG_VERSION, ...event }));
  // One write, which the system keeps whole. The leading break ends any line that a full disk cut short.
  appendFileSync(path, `\n${lines.join("\n")}\n`, PRIVATE_FILE);
  if (isNewDay) expireOldFiles();
}
