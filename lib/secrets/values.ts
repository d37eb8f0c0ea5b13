// Secrets that are known by their value: those in this process's environment, and those with a credential's shape.

import { redact } from "./credentials.ts";
import { certaintyOf, isHarmlessSetting } from "./names.ts";

export const STARS = "****";

/** Masking anything shorter would garble ordinary text. */
const SHORTEST_VALUE = 4;
/** A shorter value is masked only as a whole word. */
const DISTINCT_LENGTH = 8;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,200}:)(?!\d{1,5}[/?]|[$%]?\{|\$[A-Z])[^\s"'`]{1,200}(?=@)/g;
const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{8,}\.[\w.-]{8,}/g;

/** Gives a function that stars out the known secrets in any text. `spares` picks values to leave as they are. */
export function valueMasker(spares?: RegExp, loaded: readonly string[] = []): (text: string) => string {
  const values = [...environmentSecrets(), ...loaded.flatMap(partsOf)].filter(
    (value) => value.length >= SHORTEST_VALUE && value !== "test" && !spares?.test(value),
  );
  const forms = [...new Set(values.flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => {
    let result = text;
    for (const form of forms) if (result.includes(form)) result = result.replaceAll(patternOf(form), STARS);
    const redacted = redact(result);
    if (redacted !== result) result = redacted.replace(/\*{4,}/g, STARS);
    if (result.includes("://")) result = result.replace(URL_PASSWORD, STARS);
    return result.includes("eyJ") ? result.replace(WEB_TOKEN, STARS) : result;
  };
}

function environmentSecrets(): string[] {
  return Object.entries(process.env).flatMap(([name, value = ""]) => {
    const isSecret = certaintyOf(name) && !isHarmlessSetting(name, value) && !/^GIT_CONFIG_KEY/.test(name);
    return isSecret ? partsOf(value) : passwordsIn(value);
  });
}

/** Text is masked a line at a time, so each line of a value counts by itself. */
function partsOf(value: string): string[] {
  return [...passwordsIn(value), ...value.split("\n").map((line) => line.trim())];
}

function passwordsIn(value: string): string[] {
  return value.includes("@") ? (value.match(URL_PASSWORD) ?? []) : [];
}

/** As programs print it: plain, in JSON, in a URL, and in Base64 with or without the line break that `echo` adds. */
function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const base64 = bytes.toString("base64").slice(0, Math.floor((bytes.length * 4) / 3));
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString()), base64];
}

function patternOf(form: string): string | RegExp {
  if (form.length >= DISTINCT_LENGTH) return form;
  return new RegExp(`(?<![A-Za-z\\d])${form.replace(/\W/g, "\\$&")}(?![A-Za-z\\d])`, "g");
}

/** Whether a word looks made up, as a password does, and unlike a word, a name or a measurement. */
export function looksLikeValue(word: string): boolean {
  if (word.length < 5 || TECHNICAL_WORD.test(word)) return false;
  if (/^\d{6,}$|\w[!#$%^&*+~]+\w/.test(word) || (/\d/.test(word) && /[A-Za-z]/.test(word))) return true;
  return (word.match(/[a-z][A-Z]/g)?.length ?? 0) * 4 >= word.length && word.length >= 8;
}

const TECHNICAL_WORD =
  /^(?:[\d.,]+(?:[mµn]?s|min|[kmg]i?b)|v\d[\d.]*|(?:sha|base|oauth|utf|argon|pbkdf|[hre]s|aes|u?int|ts|e|cs|http\/?)-?[\d.]{1,5}|\d{4}-\d\d-\d\dT[\d.]+Z?|test[\w-]*_[\w-]*)\.?$/i;

/** Stars out long runs of random letters and digits, such as the body of a key. A commit's id is in one case, and stays. */
export function maskRandom(text: string): string {
  return text.replace(/(?<![\w+/-])[\w+/-]{20,}/g, (word) => {
    const changes = word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
    const capitals = word.match(/[A-Z]/g)?.length ?? 0;
    const isRandom = changes * 6 >= word.length && capitals * 5 >= word.length && /\d/.test(word);
    return isRandom && /[a-z]/.test(word) ? STARS : word;
  });
}
