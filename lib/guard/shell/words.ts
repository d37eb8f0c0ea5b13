import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { Word, WordPart } from "unbash";
import { projectAround } from "../../base/locations.ts";

/** Stands in a word for whatever only running the script could tell. */
export const UNKNOWN = "\0";
const MAX_CHOICES = 256;
const LONGEST_VALUE = 4096;

/** What a script has set so far. A subshell gets a scope that inherits from its parent's. */
export interface Scope {
  /** Missing after a `cd` to an unknown place. */
  cwd: string | undefined;
  variables: Record<string, string>;
}

export function subshell({ cwd, variables }: Scope): Scope {
  return { cwd, variables: Object.create(variables) };
}

export function assign(scope: Scope, name: string, value: string): void {
  scope.variables[name] = value.length > LONGEST_VALUE ? UNKNOWN : value;
}

/** The words that the shell would make of one, as far as that can be told without running anything. */
export function expand(word: Word, scope: Scope): string[] {
  const { parts } = word;
  let words = parts ? [""] : [word.value];
  for (const part of parts ?? []) {
    const choices = part.type === "BraceExpansion" ? braceChoices(part.text) : [textOf(part, scope)];
    words = words.flatMap((start) => choices.map((choice) => start + choice)).slice(0, MAX_CHOICES);
  }
  if (/^~(?:\/|$)/.test(word.text)) return words.map((text) => homedir() + text.slice(1));
  const isBareVariable = parts?.length === 1 && word.text.startsWith("$") && parts[0]?.type !== "AnsiCQuoted";
  return isBareVariable ? words.flatMap((text) => text.match(/\S+/g) ?? []) : words;
}

function braceChoices(text: string): string[] {
  return /^\{[^{}$'"]*\}$/.test(text) && text.includes(",") ? text.slice(1, -1).split(",") : [text];
}

function textOf(part: WordPart, scope: Scope): string {
  if ("value" in part) return part.value;
  if (part.type === "DoubleQuoted") return part.parts.map((inner) => textOf(inner, scope)).join("");
  if (part.text === "$(git rev-parse --show-toplevel)") return scope.cwd ? projectAround(scope.cwd) : UNKNOWN;
  if (/^\$\(mktemp(?: -[dqt]+)*(?: [\w.-]+)?\)$/.test(part.text)) return join(tmpdir(), "tmp.XXXXXXXXXX");
  const name = part.text === "$(pwd)" ? "PWD" : /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
  if (name === "PWD") return scope.cwd ?? UNKNOWN;
  return (name && scope.variables[name]) ?? (name === "HOME" ? homedir() : UNKNOWN);
}
