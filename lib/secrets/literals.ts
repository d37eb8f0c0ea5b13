// Masks code and review notes, which an agent has to work from. Every line stays, and only literal values are starred out.

import { isSourcePath } from "./line.ts";
import { certaintyOf, isHarmlessSetting, secretNamesIn } from "./names.ts";
import { looksLikeValue, STARS, valueMasker } from "./values.ts";

/** With `POSTGRES_PASSWORD=postgres` set, code that says "postgres" must stay readable. */
const PLAIN_WORD = /^[a-z]{1,11}$/;
const REFERENCE = /\$\{|\{\{|^(?:\w+ )?\$(?:\(|[A-Z_]+\b)/;
const QUOTED = String.raw`"""[^]{1,2000}?"""|'''[^]{1,2000}?'''|"(?:[^"\\\n]|\\.){1,2000}"|'[^'\n]{1,2000}'|\x60[^\x60\n]{1,2000}\x60`;
/** A line break, with the mark that a diff puts after it. */
const BREAK = String.raw`\r?\n[+-]?[ \t]{0,80}`;
const SIGN = String.raw`["'\])]{0,2}(?:\??: ?[\w&.]{1,30}(?= ?=))?[ \t]{0,80}(?:[:=!]?==?|=>|:|\|\||\?\?)`;

/** What may follow a secret's name. Each captures the value, at its end. */
const IN_CODE = [
  String.raw`(?:${SIGN}|["'],(?= ?["'][^"'\n]{1,200}["']\))|\()[ \t]{0,80}(?:${BREAK})?[bfr]?(${QUOTED})`,
  String.raw`["']?,?(?:${BREAK}| )"?value"?[:=] ?(${QUOTED}|[^\r\n]+)`,
  String.raw`>([^<\n]{1,2000})(?=</)`,
  String.raw`(?<=Bearer) ([\w.~+/=-]{12,})`,
].map((source) => new RegExp(source, "y"));
/** Outside source code a value needs no quotes, and in YAML it may be the indented lines below. */
const IN_SETTINGS = [
  ...IN_CODE,
  /(?<=^[+-]?( {0,80})[\w-]{1,100}): [|>][+-]?\r?\n((?:[+-]?\1 [ \t]+\S[^\n]*(?:\n|$))+)/my,
  /[ \t]{0,80}[:=][ \t]{0,80}([^\s"'=][^\r\n]*)/y,
];
/** In a sentence, a value ends at the next space. */
const IN_NOTES = [...IN_CODE, /=([^\s"'`=]+)/y, /(?::| is| was| to)? (["'][^\s"']+["']|[^\s"'`]+)/y];

/** A file's text, or its diff. */
export function maskCode(text: string, path: string): string {
  return maskLiterals(text, isSourcePath(path) ? IN_CODE : IN_SETTINGS);
}

/** What an agent has to say about code, which may quote it. */
export function maskNotes(text: string): string {
  return maskLiterals(text, IN_NOTES);
}

/** Only the values that are known to be secret, so that JSON or a plan keeps its form. */
export function maskKnown(text: string): string {
  return valueMasker(PLAIN_WORD)(text);
}

function maskLiterals(source: string, forms: readonly RegExp[]): string {
  const text = maskKnown(source);
  let [result, done] = ["", 0];
  for (const { name, start, end } of secretNamesIn(text)) {
    if (start < done) continue;
    const form = forms.find((pattern) => Object.assign(pattern, { lastIndex: end }).test(text));
    if (!form) continue;
    form.lastIndex = end;
    const literal = form.exec(text)?.at(-1) as string;
    const needsLook =
      certaintyOf(name) === "possible" || (form === IN_NOTES.at(-1) && !/^["']/.test(literal));
    const value = literal.replace(/^["'`]{1,3}|["'`]{1,3}$/g, "");
    const isSecret =
      !isNoSecret(name, value) && (!needsLook || (looksLikeValue(value) && !isSourcePath(value)));
    result += text.slice(done, form.lastIndex - literal.length);
    result += isSecret
      ? literal.replace(value, () => value.replace(/(?<=^|\n[+-]?)([ \t]*)[^\r\n]+/g, `$1${STARS}`))
      : literal;
    done = form.lastIndex;
  }
  return result + text.slice(done);
}

/** A reference to a variable, a type, a parser's token, a permission, or words such as "Enter your password". */
function isNoSecret(name: string, value: string): boolean {
  if (isHarmlessSetting(name, value.trim()) || REFERENCE.test(value)) return true;
  if (/^(?:string|str|read|write|\W{1,3})$/.test(value.trim())) return true;
  return /^[A-Za-z_ .,!?-]+$/.test(value) && /^[A-Z_]+$| /.test(value) && secretNamesIn(value).length > 0;
}
