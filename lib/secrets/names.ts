// Which variables, keys and options are named for a secret.

/** `certain` is a secret wherever it stands. `possible`, such as `pass` or `key`, is one only when it is given a value. */
export type Certainty = "certain" | "possible";

export interface SecretName {
  name: string;
  start: number;
  end: number;
  certainty: Certainty;
}

/** Part of every name below, so that most text is passed over after one quick search. */
const HINT =
  /pass|pw|secret|token|cred|key|auth|cookie|bearer|dsn|pin|otp|salt|sig|sess|pat|jwt|psk|webhook|mnem|conn/i;
const CERTAIN =
  /pass_?(?:w(?:or)?d|phrase|code)|secret(?!ar)|token(?!i[sz])|credential|(?:api|access|private|signing|encryption|auth|master|licen[cs]e|account|client|deploy)_?key|connection_?string|(?:^|_)(?:creds|authorization|cookies?|bearer|mnemonic)(?:_|$)/;
const POSSIBLE =
  /(?:^|_)(?:(?!bypass|compass)[a-z]*pass|pwd?|keys?|auths?|dsn|pin|t?otp|salt|sig|signature|session|[a-z]*sess(?:ion)?id|pat|jwt|psk|webhook)(?:_|$)/;
const NOT_SECRET =
  /(?:foreign|primary|public|cache|sort|partition|object)_keys?$|_(?:file|path|dir|sock|count|limit|length|type|ttl|rate)$|^(?:xdg|desktop|term|iterm|dbus)_|askpass/;
const LONGEST_NAME = 100;

export function certaintyOf(name: string): Certainty | undefined {
  if (name.length > LONGEST_NAME || !HINT.test(name)) return undefined;
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z]+/g, "_")
    .toLowerCase();
  if (NOT_SECRET.test(words)) return undefined;
  if (CERTAIN.test(words)) return "certain";
  if (!POSSIBLE.test(words)) return undefined;
  // `DB_PASS` and `STRIPE_KEY` leave no doubt.
  return /^[A-Z\d]+_[A-Z\d_]+$/.test(name) ? "certain" : "possible";
}

export function secretNamesIn(text: string): SecretName[] {
  if (!HINT.test(text)) return [];
  const found: SecretName[] = [];
  for (const { 0: name, index: start } of text.matchAll(/[\w-]+/g)) {
    const certainty = certaintyOf(name);
    if (certainty) found.push({ name, start, end: start + name.length, certainty });
  }
  return found;
}

/** `max_tokens: 512`, `pass: 12` and `PWD=/home` have a secret's name, and are none. */
export function isHarmlessSetting(name: string, value: string): boolean {
  if (/^(?:true|false|null|none|nil|undefined)?$/i.test(value)) return true;
  if (/tokens/i.test(name)) return /^\d[\d,._]*[km]?$/i.test(value);
  if (/^pass$/i.test(name)) return /^\d{1,3}$/.test(value);
  return name === "PWD" && /^(?:\/|[A-Z]:\\)/.test(value);
}
