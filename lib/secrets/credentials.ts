import type { Span } from "../base/source-file.ts";
import { isInSampleBlock, isSample } from "./samples.ts";

export interface Credential extends Span {
  /** Such as "GitHub token". */
  kind: string;
}

interface Shape extends Credential {
  /** Only its name or its place marks it as a secret. */
  isShapeless?: boolean;
}

/** What may part two lines of a key: a line break, perhaps written as `\n`, and the marks of a comment, quote or string. */
const GAP = String.raw`(?:[\s#>*;%!|"'\x60,+/-]|\\[rn])`;
const BASE64 = String.raw`[A-Za-z\d+/=]`;

/** Each format as its fixed start and the rest. Passwords and other secrets with no shape of their own are left out. */
const FORMATS: readonly (readonly [kind: string, prefix: string, rest: RegExp])[] = [
  ["GitHub token", "gh[pousr]_", /[A-Za-z\d]{36,255}/],
  ["GitHub token", "github_pat_", /\w{60,255}/],
  ["GitLab token", "glpat-", /[\w-]{20,255}/],
  ["AWS access key", "A[KS]IA", /[A-Z\d]{16}/],
  ["Anthropic API key", "sk-ant-", /[a-z]{3,5}\d\d-[\w-]{32,255}/],
  ["OpenRouter API key", "sk-or-", /v1-[a-f\d]{64}/],
  ["OpenAI API key", "sk-", /(?:proj|svcacct|admin)-[\w-]{40,255}|[A-Za-z\d]{48}/],
  ["Google API key", "AIza", /[\w-]{35}/],
  ["Google OAuth secret", "GOCSPX-", /[\w-]{28}/],
  ["Google refresh token", "1//0", /[\w-]{40,255}/],
  ["Google access token", String.raw`ya29\.`, /(?:[a-z]\.)?[\w-]{50,2000}/],
  ["Slack token", "xox[abeprs]-", /\d{1,15}-[A-Za-z\d-]{20,255}/],
  [
    "Slack webhook",
    String.raw`hooks\.slack\.com/services/`,
    /T[A-Z\d]{8,12}\/B[A-Z\d]{8,12}\/[A-Za-z\d]{24}/,
  ],
  ["Stripe live key", "[sr]k_live_", /[A-Za-z\d]{24,255}/],
  ["npm token", "npm_", /[A-Za-z\d]{36}/],
  ["PyPI token", "pypi-AgE", /[\w-]{50,1000}/],
  ["Hugging Face token", "hf_", /[A-Za-z\d]{34}/],
  ["Groq API key", "gsk_", /[A-Za-z\d]{52}/],
  ["SendGrid API key", String.raw`SG\.`, /[\w-]{22}\.[\w-]{43}/],
  ["DigitalOcean token", "do[opr]_v1_", /[a-f\d]{64}/],
  ["Shopify token", "shp(?:at|ca|pa|ss)_", /[a-fA-F\d]{32}/],
  ["CrewLoop token", "crewloop_", /[a-f\d]{64}/],
  ["Render API key", "rnd_", /[A-Za-z\d]{28,32}/],
  ["Azure access key", "(?:Account|SharedAccess)Key=", /[A-Za-z\d+/]{86}==|[A-Za-z\d+/]{43}=/],
  ["private key", "AGE-SECRET-KEY-1", /[A-Z\d]{58}/],
  ["private key", "Private-Lines: ", /\d{1,3}(?:\s{1,40}[A-Za-z\d+/=]{16,64}){1,200}/],
  [
    "private key",
    "-----BEGIN ",
    // A key that was cut off still counts.
    new RegExp(
      String.raw`[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:${GAP}|[A-Z][\w-]{1,20}: [^\r\n\\]{1,80}(?=[\r\n\\])){1,200}${BASE64}{40}(?:${BASE64}|${GAP}{1,40}(?=${BASE64}{16}|${BASE64}{1,16}${GAP}{1,40}-----END)){0,20000}`,
    ),
  ],
];

const ANY_PREFIX = new RegExp(FORMATS.map(([, prefix]) => prefix).join("|"), "g");
/** The start of a binary PKCS#8, PKCS#1 or SEC1 key that was read as text: a sequence, a version and the next field's tag. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the format's own bytes
const DER_KEY = /^0.{1,3}\x02\x01[\0\x01](?:0.\x06|\x02[\uFFFDA]|\x04[ 0B])/s;
const URL_PASSWORD = /(:\/\/[\w.%+-]{0,100}:)([\w.~+/%!*=^&#-]{16,200})@(?![\w.-]{0,100}\bexample\b)/g;
/** The keys under which OAuth clients and cloud tools save secrets that have no shape of their own. */
const SECRET_KEY =
  /((?:refresh|access|o?auth)[_-]?token|client[_-]?secret|secret[_-]?access[_-]?key|client-key-data)(?:\\?["'])?\s*$/i;
/** Long values are rare and far quicker to find than those keys, so they are looked for first. */
const LONG_VALUE = /[:=]\s{0,40}(?:\\?["'])?([\w.~+/|!*$-]{20,8000}={0,2})(?![\w(])/g;
const KEY_REACH = 60;
let wholeFormats: { kind: string; pattern: RegExp }[] | undefined;

/** The well-formed credentials in some text, without placeholders and documented examples. */
export function findCredentials(text: string): Credential[] {
  return findShapes(text).flatMap(({ isShapeless, ...found }) =>
    isSample(text, found) || (isShapeless && isInSampleBlock(text, found)) ? [] : found,
  );
}

/** The text with whatever has a credential's shape masked. It keeps its length and line breaks, so positions still line up. */
export function redact(text: string): string {
  let [result, done] = ["", 0];
  for (const { start, end } of findShapes(text)) {
    result += text.slice(done, start) + text.slice(start, end).replace(/[^\r\n]/g, "*");
    done = end;
  }
  return result + text.slice(done);
}

/** In order, and without overlaps. */
function findShapes(text: string): Shape[] {
  if (DER_KEY.test(text)) return [{ kind: "private key", start: 0, end: text.length }];
  const all = [...findFormats(text), ...findNamedValues(text), ...findUrlPasswords(text)].sort(
    (a, b) => a.start - b.start,
  );
  const found: Shape[] = [];
  for (const next of all) {
    const last = found.at(-1);
    if (last && next.start < last.end) last.end = Math.max(last.end, next.end);
    else found.push(next);
  }
  return found;
}

function findUrlPasswords(text: string): Shape[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(({ 1: user = "", 2: value = "", index }) => {
    const start = index + user.length;
    const isRandom = looksRandom(value.replace(/%[\dA-F]{2}/gi, "-"));
    return isRandom ? { kind: "password in a URL", start, end: start + value.length, isShapeless: true } : [];
  });
}

function findNamedValues(text: string): Shape[] {
  return [...text.matchAll(LONG_VALUE)].flatMap(({ 0: whole, 1: value = "", index }) => {
    const key = SECRET_KEY.exec(text.slice(Math.max(index - KEY_REACH, 0), index))?.[1];
    if (!key || !looksRandom(value)) return [];
    const kind = key.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " ").toLowerCase();
    return { kind, start: index + whole.length - value.length, end: index + whole.length, isShapeless: true };
  });
}

/** Names and words stay with lower case, capitals or digits for long. Random text keeps changing between them. */
function looksRandom(value: string): boolean {
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g) ?? [];
  const words = value.match(/[A-Z]?[a-z]{4,}/g) ?? [];
  return (
    changes.length >= value.length / 8 &&
    words.join("").length < value.length * (/\d/.test(value) ? 0.6 : 0.4)
  );
}

function findFormats(text: string): Credential[] {
  const found: Credential[] = [];
  ANY_PREFIX.lastIndex = 0;
  for (let hit = ANY_PREFIX.exec(text); hit; hit = ANY_PREFIX.exec(text)) {
    const start = hit.index;
    // `task-…` is no key, but one may follow an escape such as `\n` or `%3D`.
    if (/[A-Za-z\d]$(?<!\\[nrt]|%[\dA-F]{2})/.test(text.slice(Math.max(start - 3, 0), start))) continue;
    wholeFormats ??= FORMATS.map(([kind, prefix, rest]) => ({
      kind,
      pattern: new RegExp(`${prefix}(?:${rest.source})(?![A-Za-z\\d])`, "y"),
    }));
    for (const { kind, pattern } of wholeFormats) {
      pattern.lastIndex = start;
      if (!pattern.test(text)) continue;
      found.push({ kind, start, end: pattern.lastIndex });
      ANY_PREFIX.lastIndex = pattern.lastIndex;
      break;
    }
  }
  return found;
}
