import { parseJsonObject } from "../base/json.ts";
import { list } from "../base/words.ts";
import type { Outcome } from "../crew/crew.ts";
import { maskNotes } from "../secrets/literals.ts";
import type { Verdict } from "./state.ts";

/** The JSON object that an answer ends with, even if the model spread it over lines or put it in a code block. */
export function closingJson(answer: string): Record<string, unknown> | undefined {
  const lines = answer.trimEnd().split("\n");
  if (lines.at(-1)?.trim() === "```") lines.pop();
  const last = lines.at(-1)?.trim() ?? "";
  const opening = lines.findLastIndex((line) => line.startsWith("{"));
  for (const text of [/^`(.*)`$/.exec(last)?.[1] ?? last, lines.slice(opening).join("\n")]) {
    const found = text.startsWith("{") && parseJsonObject(text);
    if (found) return found;
  }
  return undefined;
}

/** A role's verdict, or what is wrong with it. One that is only quoted somewhere in the answer does not count. */
export function readVerdict(role: string, answer: string, offered: readonly Outcome[]): Verdict | string {
  const { outcome, notes = "" } = closingJson(answer) ?? {};
  const names = offered.map(({ name }) => name);
  if (typeof outcome !== "string")
    return `${role} gave no verdict: its answer must end with one line of JSON.`;
  if (!names.includes(outcome))
    return `${role} named the outcome "${outcome}", but must name ${list(names, "or")}.`;
  return {
    outcome,
    notes: maskNotes(typeof notes === "string" ? notes : JSON.stringify(notes)).slice(0, 8000),
  };
}
