import { CrewLoopError } from "../base/errors.ts";

const IDLE_TIMEOUT_MS = 2000;
const MAX_MEGABYTES = 64;

/** The JSON on standard input. It is taken as soon as it is whole, so an input that never closes costs nothing. */
export async function readPayload(): Promise<unknown> {
  const giveUp = (why: string): unknown =>
    process.stdin.destroy(new CrewLoopError(why, "The event was allowed without a check."));
  const silence = setTimeout(giveUp, IDLE_TIMEOUT_MS, "No complete payload on standard input.");
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    silence.refresh();
    text += chunk;
    if (text.length > MAX_MEGABYTES * 1024 * 1024) giveUp(`A payload was over ${MAX_MEGABYTES} MB.`);
    try {
      if (chunk.trimEnd().endsWith("}")) return parse(text);
    } catch {
      // More is on its way.
    }
  }
  return parse(text);
}

/** Trimming also drops the byte-order mark that PowerShell adds. */
function parse(text: string): unknown {
  return JSON.parse(text.trim());
}
