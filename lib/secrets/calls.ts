// Which commands and tool calls may print a secret with nothing beside it to tell it by.

import { basename } from "node:path";
import { isSecretFile } from "./files.ts";
import { holdsSecret, isSecretFileWord, normalised } from "./line.ts";
import { secretNamesIn } from "./names.ts";

/** Files that hold a secret among other settings, and the environment of a process. */
const SECRET_STORE =
  /\.kube\/config|kubeconfig|\.docker\/config|\.aws\/|\bgh\/hosts|\.my\.cnf|\.tf(?:state|vars)\b|\/etc\/shadow|\/environ\b|\.dev\.vars|\bsecrets\//;
const PRINTS_SECRETS = new RegExp(
  [
    /\bprintenv\b|(?:^|[\s"'(`/])env(?: -0)? {0,9}(?:$|[>)"'`])|^ {0,9}(?:set|export(?: -p)?|(?:declare|typeset)(?: -[px]+)?) {0,9}(?:$|>)/,
    /\b(?:process\.env|os\.environ)\b(?!\.[A-Z_]|\[|\.get)|\s[Ee]nv:(?!\w)/,
    /\b(?:pass show|gopass|op (?:read|item)|bw get|vault (?:kv|read)|sops|keyring get|heroku config|terraform output|compose config|config view|openssl (?:rand|gen\w+)|pwgen|genkey|keys? (?:list|create))\b|--decrypt\b|\bgpg -d\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** Their arguments are the titles of tests or a commit's message, which may well mention a password. */
const TEST_RUN =
  /^\s*(?:(?:(?:npx|npm|pnpm|yarn|bun|go|cargo|dotnet|mvn|make|python3? -m|uv run) (?:run )?)?(?:test|build|lint|vitest|jest|mocha|pytest|rspec|tsc)|node --test)\b/;
const ONLY_MENTIONS = /^\s*(?:git (?:add|commit|checkout|switch|branch|push|status)|ls|cd|mkdir)\b/;

export function isTestRun(command: string): boolean {
  return TEST_RUN.test(command);
}

export function isSecretPath(path: string): boolean {
  return isSecretFile(basename(path)) || SECRET_STORE.test(normalised(path));
}

/** Any program or tool may print a file that it is given. */
export function namesSecretFile(text: string): boolean {
  const words = text.match(/[\w.-]{1,255}/g) ?? [];
  return words.some(isSecretFileWord) || SECRET_STORE.test(normalised(text));
}

/** Whether this command, or this name of a tool, file or variable, may bring a secret into its output. */
export function mayPrintSecret(call: string): boolean {
  // To a test runner, `secrets/` is a package of source code.
  const command = call.replace(/[^\n;&|]+/g, (part) =>
    isTestRun(part) && !/[$`<]/.test(part) ? part.replace(/\bsecrets\//g, "") : part,
  );
  if (namesSecretFile(command) || command.split("\n").some(holdsSecret)) return true;
  return command.split(/[\n;&|]/).some((part) => {
    if (PRINTS_SECRETS.test(part)) return true;
    const text = normalised(part);
    return secretNamesIn(text).some(({ start, certainty }) => {
      const isLookedUp = /(?:\$\{?|%|env[.:]|\s["']?\.(?:\w+\.)*)$/.test(
        text.slice(Math.max(start - 40, 0), start),
      );
      return (
        (isLookedUp && !text.startsWith("PWD", start)) ||
        (certainty === "certain" && !ONLY_MENTIONS.test(part) && !isTestRun(part))
      );
    });
  });
}
