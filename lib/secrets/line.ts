// Whether one line of text gives a secret away. It never has to find where the secret begins or ends.

import { isSecretFile } from "./files.ts";
import { isHarmlessSetting, type SecretName, secretNamesIn } from "./names.ts";
import { looksLikeValue } from "./values.ts";

/** A source file, whose name says nothing of what a line holds: `src/auth/token.test.ts:12:5`. */
const SOURCE_PATH =
  /(?<![\w@./\\-])[\w@./\\-]+\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|c|cpp|h|vue|svelte|css|html|md)(?![\w.-])(?::\d+)*/g;
/** The package in a result of `go test`. */
const GO_PACKAGE = /^(ok|FAIL|\?)\s{1,9}[\w.-]+\/[\w./-]+(?=\s+[\d([])/;
/** Code that takes a value from a call or a field, and spells none out: `const token = await login(user);`. */
const COMPUTED =
  /^[\s\d|>+:-]{0,20}(?:(?:const|let|var) [\w{}:, ]{1,80} = (?:await |new )?|[\w.]{1,80} = (?:await|new) )[A-Za-z_]\w*[.(](?:[A-Za-z_]\w*\b|[.,(){} ?])*;?$/;
const OTHER_LANGUAGES =
  /passwort|kennwort|wachtwoord|contraseña|\bsenha|mot de passe|hasło|şifre|пароль|密[码碼钥]|パスワード|비밀번호/gi;
const SPACED_NAME = /\b(api|access|private|signing|encryption|master|licen[cs]e|deploy) (?=key)/gi;

/** Programs that take a password with no name, and how it is given to each. */
const UNNAMED: readonly (readonly [program: RegExp, option: RegExp])[] = [
  [
    /\b(?:login|mysql\w*|mariadb[\w-]*|mongo\w*|sqlcmd|bcp|7za?|(?:un)?(?:rar|zip)|useradd|usermod)\b/,
    /\s-[pP]/,
  ],
  [/\b(?:redis|valkey)-cli\b/, /\s(?:-a|auth\s)/i],
  [/\b(?:curl|https?|xh|lftp|smbclient)\s/, /\s(?:-[a-zA-Z]{0,6}[uU]|-[ab]\s|--(?:proxy-)?user)/],
  [/\b(?:ldap\w+|security)\s/, /\s-w/],
  [/\b(?:openssl|ssh-keygen)\s/, /\s-(?:[kKNP]\s|pass)/],
  [/\bsudo\s/, /\s-S/],
  [/\b(?:sqlplus|vault login|net use[r ]|rabbitmqctl add_user)/, /\s/],
];
const GIVEAWAY = new RegExp(
  [
    // A URL's user may be a token, and its password may hold any character.
    /:\/\/(?!git@)(?:[^\s/@]{1,300}|[^\s/:@]{0,200}:(?!\d{1,5}[/?])\S{1,300})@/,
    /:[^\s:]{1,200}@(?:tcp|unix)\(/,
    /[?&]code=|\/webhooks?\/\d+\/|\/bot\d+:/,
    /\bidentified (?:with \w+ )?by\b|\bsshpass\b|\.login\(["']|(?:Basic|Digest)Auth\(/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

/** What follows a name that is given a value: `"] = `, `: string = `, `", `, `>`, `("`, ` | `. It captures the value's first word. */
const GIVEN =
  /^(?:[\\"'`\])}*?]{0,10}\s*(?::(?!:)|[?+|]{0,2}=>?|<-|->|[|│{]|\t)|\\*["'],(?=\s*(?:\\*["']|$))|>|[([](?=\s*(?:[\\"'`]|$)))\s*[\\"'`]*([^\s\\"'`;}]*)/;
const TYPE = /^(?:string|str|number|boolean|any|unknown)(?:$|\s*[;,)|}['][^=]*$)/i;
/** Characters after a name in which its value is looked for. */
const REACH = 300;

/** A line of a test runner or a compiler. Its words are a test's title or a diagnosis. */
const REPORT =
  /^\s*(?:[✓✔√✗✘✕✖×●○❯›▶↓]|(?:not )?ok \d|# Subtest|(?:--- |=== )?(?:PASS|FAIL|SKIP|RUN|ERROR)(?:ED)?:?\s|\d+\) |test[ _]|at )|\b(?:error|warning)(?: TS|\[E| CS)\d|\s(?:PASSED|FAILED|SKIPPED)\b|\(\d+ ?ms\)$/;
/** Words that follow "password" or "password is" in a sentence that gives none away. */
const ORDINARY = new RegExp(
  `^(?:${`a an the and or but not no of in on at to for from with without by as if when that this it its is are was were be been
  has have had do does did can cannot could must should may will would never only too also now still so than then before after
  reset field form input hash check change length strength policy rule manager login logout page screen flow store storage
  refresh expiry header bucket budget limit count usage file name value type error mismatch match test support helper handler
  service endpoint button link email banner scope parser stream list use work fail return get set add fix keep make show send
  invalid valid incorrect wrong empty null undefined unset weak short long bad ok found sent optional mandatory safe`
    .split(/\s+/)
    .join("|")})(?:e?s)?$|^[a-z]{2,}(?:ed|ing|[st]ion)$|^\\d{1,3}$|n't$`,
  "i",
);

export function isSourcePath(path: string): boolean {
  return path.search(SOURCE_PATH) >= 0;
}

/** The line as it is judged: with no source paths, and with its names for secrets in one form. */
export function normalised(line: string): string {
  return line
    .replace(SOURCE_PATH, "file")
    .replace(OTHER_LANGUAGES, " password ")
    .replace(SPACED_NAME, "$1_")
    .replace(/\b(?:unexpected|invalid or unexpected) token\b(?![:=])/gi, "")
    .replace(/\bunexpected token(?=: (?:["'`]?[^\w\s"'`]|(?:punc|name|keyword|operator|eof)\b))/gi, "")
    .replace(GO_PACKAGE, "$1")
    .replaceAll("：", ":");
}

export function holdsSecret(line: string): boolean {
  if (GIVEAWAY.test(line) || isFromSecretFile(line)) return true;
  // A command may be written as a list of its words.
  const command = line.replace(/["'], ?["']/g, " ");
  if (UNNAMED.some(([program, option]) => program.test(command) && option.test(command))) return true;
  const text = normalised(line);
  const isReport = REPORT.test(text);
  // A report's own `PASS:` and a commit's id come first, and are neither name nor value.
  const body = text.replace(/^\s*(?:--- )?PASS: (?=[Tt]est)|^[a-f\d]{7,12} /, "");
  const names = secretNamesIn(body);
  if (names.length === 0) return false;
  const hasValue = body.split(/[\s"'`()[\]{}<>,;:=|]+/).some(looksLikeValue);
  if (!hasValue && body.length < REACH && COMPUTED.test(body)) return false;
  return names.some((found) => givesValue(body, found, hasValue, isReport));
}

/** A line that `grep -r` found in such a file. */
function isFromSecretFile(line: string): boolean {
  const sources = line.matchAll(/(?<![\w.-])([\w.-]{1,100}?)(?::|-\d+-)./g);
  return [...sources].some(([, name = ""]) => isSecretFileWord(name));
}

/** Whether a word is a secret file's name, and not code or prose that reads like one. */
export function isSecretFileWord(word: string): boolean {
  return isSecretFile(word) && !/^(?:process|import\.meta)\.env$|^credentials$/.test(word);
}

function givesValue(line: string, found: SecretName, hasValue: boolean, isReport: boolean): boolean {
  const { name, start, end, certainty } = found;
  const after = line.slice(end, end + REACH);
  const given = GIVEN.exec(after);
  if (given) {
    const value = (given[1] as string).replace(/[,)]+$/, "");
    if (value !== "" && isHarmlessSetting(name, value)) return false;
    const rest = after.slice(given[0].length - value.length);
    if (!hasValue && /^\??:/.test(after) && TYPE.test(rest)) return false;
    return hasValue || !/^(?:keys?|session|signature|auth)$/.test(name) || /^=[^{]/.test(after);
  }
  const next = /^\s+["']?([^\s"',]+)/.exec(after)?.[1];
  if (next && /^\d/.test(next) && isHarmlessSetting(name, next)) return false;
  if (/^--?[a-z]/i.test(name)) return true;
  if (certainty === "possible") return name !== "PASS" && looksLikeValue(next ?? "");
  return hasValue || (!isReport && tellsValue(line.slice(Math.max(start - 40, 0), start), after));
}

/** Whether the words around a secret's name tell its value, though none of them looks like one. */
function tellsValue(before: string, after: string): boolean {
  // `echo x > token.txt`, `echo x | chpasswd` and `x  # the password`.
  if (/(?:\S\s*>|\|)[\w./~ -]*$|\S\s+(?:#|\/\/)[\w ]*$/.test(before)) return true;
  if (/<<|^ (?:set|put|add|create) [A-Z]/.test(after)) return true;
  // The word that follows the name, and any that follows "is" or stands in quotes later on.
  const candidates = after.matchAll(
    /(?:^["'`]?\s+|\s(?:is|was|to|be|as)\s+|[:=]\s*|[\s(](?=["'`]))["'`]?([^\s"'`]+)/g,
  );
  return [...candidates].some(
    ([, word = ""]) => /\w/.test(word) && !ORDINARY.test(word.replace(/^\W|\W$/g, "")),
  );
}
