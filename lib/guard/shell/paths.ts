import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import picomatch from "picomatch";
import { UNKNOWN } from "./words.ts";

/** The absolute path that a word names, unless even its start is unknown. */
export function locate(word: string, cwd: string | undefined): string | undefined {
  if (word === "" || word.startsWith(UNKNOWN) || !(cwd || isAbsolute(word))) return undefined;
  return resolve(cwd ?? "", word.replaceAll(UNKNOWN, "*"));
}

export function isFolder(path: string | undefined): boolean {
  return path !== undefined && existsSync(path) && statSync(path).isDirectory();
}

/** The files that a pattern in a path's last step matches. With no match it stays as it is, as in the shell. */
export function matching(path: string): string[] {
  const [folder, pattern] = [dirname(path), basename(path)];
  if (!/[*?[]/.test(pattern) || existsSync(path) || !isFolder(folder)) return [path];
  const isMatch = picomatch(pattern);
  const names = readdirSync(folder).filter((name) => isMatch(name));
  return names.length > 0 ? names.map((name) => join(folder, name)) : [path];
}
