// A test or a build that is given secrets prints little of them, so its output is kept and their values are masked.

import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { readSource } from "../base/source-file.ts";
import { isTestRun, mayPrintSecret } from "./calls.ts";
import { certaintyOf } from "./names.ts";

const ASSIGNMENT = /^(?:(?:export|env|cross-env) )?(\w+)=('[^']*'|"[^"\\]*"|[^\s"'\\]*)(?: +|$)/;
const LOADS_FILE = /^(?:source|\.) (\S+)$|--env-file(?:-if-exists)?[= ](\S+)|^(?:npx )?dotenv -e (\S+) --/g;
const COPIES_FILE = /^cp (?:-[nf] )?(\S+) \S+$/;
const SAYS_LITTLE = /^(?:set [-+]a|(?:tail|head)(?: -n)?(?: -?\d+)?|)$/;

/** The secrets that a command in `cwd` sets or loads, if it only runs tests or a build. Nothing if any of them cannot be known. */
export function secretsOfTestRun(command: string, cwd: string): string[] | undefined {
  if (/[$`]/.test(command)) return undefined;
  const values: string[] = [];
  const files: string[] = [];
  let [folder, hasTests] = [cwd, false];
  for (const part of command.replaceAll("2>&1", "").split(/[\n;&|]+/)) {
    let rest = part.trim();
    for (let set = ASSIGNMENT.exec(rest); set; set = ASSIGNMENT.exec(rest)) {
      const [whole, name = "", value = ""] = set;
      if (certaintyOf(name) || mayPrintSecret(whole)) values.push(value.replace(/^["']|["']$/g, ""));
      rest = rest.slice(whole.length);
    }
    for (const [, ...paths] of rest.matchAll(LOADS_FILE)) files.push(resolve(folder, paths.join("")));
    rest = rest.replace(LOADS_FILE, "").replace(/ +/g, " ").trim();
    const copied = COPIES_FILE.exec(rest)?.[1];
    if (copied) files.push(...(mayPrintSecret(copied) ? [resolve(folder, copied)] : []));
    else if (/^cd \S+$/.test(rest)) folder = resolve(folder, rest.slice("cd ".length));
    else if (isTestRun(rest) && !mayPrintSecret(rest)) hasTests = true;
    else if (!SAYS_LITTLE.test(rest)) return undefined;
  }
  const loaded = hasTests ? files.map(valuesIn) : [undefined];
  return loaded.every((found) => found !== undefined) ? [...values, ...loaded.flat()] : undefined;
}

function valuesIn(path: string): string[] | undefined {
  const { text, fault } = readSource(path);
  // A shell would compute such a value, or read it from elsewhere.
  if (fault || /\$\(|`|^\s*(?:source|\.) /m.test(text)) return undefined;
  // Loaders disagree on `#`, quotes and backslashes, so each value is also taken as a shell reads it.
  const words = Array.from(text.matchAll(/=(\S+)/g), ([, word = ""]) => word.replace(/["'\\]/g, ""));
  const values = [...(Object.values(parseEnv(text)) as string[]), ...words];
  return values.filter((value) => !/^(?:true|false)$/.test(value));
}
