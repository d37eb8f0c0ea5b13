import { readFileSync } from "node:fs";
import { unlessMissing } from "../base/errors.ts";

/** The person's latest prompt in one of AGY's transcripts, which hold a step on each line. */
export function lastPrompt(path: string | undefined): { text: string; id: string } | undefined {
  const bytes = path && unlessMissing(() => readFileSync(path));
  const at = bytes ? bytes.lastIndexOf('"type":"USER_INPUT"') : -1;
  if (!bytes || at < 0) return undefined;
  const end = bytes.indexOf("\n", at);
  const line = bytes.toString("utf8", bytes.lastIndexOf("\n", at) + 1, end < 0 ? undefined : end);
  const { step_index: step, content = "" } = JSON.parse(line) as { step_index: number; content?: string };
  const [request = ""] = content.replace("<USER_REQUEST>", "").split("</USER_REQUEST>");
  return { text: request.trim(), id: String(step) };
}
