// Masks JSON data, such as a tool's arguments or an agent's events, where a secret and its name are in different strings.

import { isSecretPath, mayPrintSecret } from "./calls.ts";
import { holdsSecret, normalised } from "./line.ts";
import { certaintyOf, isHarmlessSetting, secretNamesIn } from "./names.ts";

export const WITHHELD = "[withheld: may hold a secret]";

/** Keys whose value another key explains: a variable's value, the text typed into a field, both sides of an edit. */
const VALUE_KEY = /values?$|^(?:val|text|data|default|body)$|^(?:old|new)|(?:target|replacement)content/i;
const LABEL_KEY = /(?:name|key|id|label|field|element|selector|header|variable|path)$/i;
const ID_KEY = /^(?:id|tool_?(?:use_?|call_?)?id|call_?id)$/i;
const ARGUMENTS_KEY = /^(?:input|args|arguments|parameters)$/;
const OUTPUT_KEY = /content|output|result|^std(?:out|err)$/i;
const MAX_DEPTH = 50;
const MAX_CALLS = 1000;

type Entry = [key: string, value: unknown];

export class DataMasker {
  readonly #maskText: (text: string) => string;
  /** The calls whose results, in later events, may be secret. */
  readonly #secretCalls: unknown[] = [];

  constructor(maskText: (text: string) => string) {
    this.#maskText = maskText;
  }

  mask(value: unknown, depth: number = 0): unknown {
    if (typeof value === "string") return this.#maskText(value);
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DEPTH) return WITHHELD;
    if (!Array.isArray(value)) return this.#maskObject(Object.entries(value), depth);
    if (value.length === 0 || !value.every((item) => typeof item === "string"))
      return value.map((item) => this.mask(item, depth + 1));
    // They may be the words of one command, or the lines of one file.
    if (holdsSecret(value.join(" "))) return [WITHHELD];
    const lines = value.join("\n");
    const masked = this.#maskText(lines);
    return masked === lines ? value : masked.split("\n");
  }

  #maskObject(entries: Entry[], depth: number): object {
    const ids = entries.flatMap(([key, value]) => (ID_KEY.test(key) ? [value] : []));
    const isCall =
      isSecretCall(entries) ||
      entries.some(
        ([key, value]) =>
          ARGUMENTS_KEY.test(key) && typeof value === "object" && isSecretCall(Object.entries(value ?? {})),
      );
    const hidesOutput = isCall || ids.some((id) => this.#secretCalls.includes(id));
    if (isCall) this.#secretCalls.push(...ids);
    this.#secretCalls.splice(0, this.#secretCalls.length - MAX_CALLS);

    const masked = entries.map(([key, value]): Entry => {
      const isSecret = isSecretEntry(key, value) || (hidesOutput && OUTPUT_KEY.test(key));
      return [key, isSecret ? WITHHELD : this.mask(value, depth + 1)];
    });
    const hidesValues =
      isCall || entries.some(isSecretLabel) || masked.some(([, value]) => isMaskedText(value));
    return Object.fromEntries(
      masked.map(([key, value]) => [
        /^\w{1,19}$/.test(key) ? key : this.#maskText(key),
        hidesValues && VALUE_KEY.test(key) && !isMaskedText(value) ? WITHHELD : value,
      ]),
    );
  }
}

/** Such text has lost its secret lines already, and keeps the others. */
function isMaskedText(value: unknown): boolean {
  return typeof value === "string" && value.includes(WITHHELD);
}

function isSecretEntry(key: string, value: unknown): boolean {
  // Agents put their conversation's id in every event.
  if (!certaintyOf(normalised(key)) || /^session_?id$/i.test(key)) return false;
  if (typeof value !== "object" || value === null)
    return key === "key" ? holdsSecret(`key: ${value}`) : !isHarmlessSetting(key, String(value));
  return Array.isArray(value) || !/tokens/i.test(key);
}

function isSecretLabel([key, value]: Entry): boolean {
  return LABEL_KEY.test(key) && typeof value === "string" && secretNamesIn(normalised(value)).length > 0;
}

function isSecretCall(entries: Entry[]): boolean {
  return entries.some(([key, value]) => {
    if (typeof value !== "string") return false;
    return /^(?:command|cmd)/i.test(key) ? mayPrintSecret(value) : /path$/i.test(key) && isSecretPath(value);
  });
}
