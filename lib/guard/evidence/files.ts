// Finding evidence on disk. Git is not asked, because a project may keep its evidence out of git.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { unlessSystemError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Evidence } from "../../crew/crew.ts";
import { matchesPath } from "../../crew/powers.ts";

export const SKIPPED_FOLDERS: readonly string[] = [".git", "node_modules"];

/** The files that a glob matches, from the work tree's root. */
export function findFiles(root: string, pattern: string): string[] {
  const { base, glob } = picomatch.scan(pattern);
  const found: string[] = [];
  const visit = (path: string, depth: number): void => {
    const stats = unlessSystemError(() => statSync(join(root, path)));
    if (stats?.isFile() && matchesPath(pattern, path)) found.push(path);
    if (!stats?.isDirectory() || depth === 0) return;
    for (const name of unlessSystemError(() => readdirSync(join(root, path))) ?? [])
      if (!SKIPPED_FOLDERS.includes(name)) visit(posix.join(path, name), depth - 1);
  };
  visit(base, glob.includes("**") ? LIMITS.nesting : glob.split("/").length);
  return found;
}

export function readText(root: string, path: string): string | undefined {
  const file = join(root, path);
  return unlessSystemError(() => {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > LIMITS.fileBytes) return undefined;
    // Windows PowerShell writes UTF-16.
    const bytes = readFileSync(file);
    return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8").replace(/^\ufeff/, "");
  });
}

/** `key: "value"  # why` is `key: value`. An indented line is part of something else, and has no key. */
function readLine(line: string): { key?: string; value: string } {
  const [, key, value = ""] = /^([\w-]+) *:(.*)/.exec(line) ?? [];
  if (key === undefined) return { value: line.trimEnd() };
  return {
    key,
    value: value
      .replace(/\s#.*/, "")
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2"),
  };
}

/** For each line on the evidence's subject, whether it is the wanted one: `review: fail` gives false. */
export function statements({ line }: Evidence, text: string | undefined): boolean[] {
  if (text === undefined) return [];
  if (line === undefined) return [true];
  const wanted = readLine(line);
  return text
    .split(/\r\n?|\n/)
    .map(readLine)
    .filter(({ key, value }) => key === wanted.key && (key !== undefined || value === wanted.value))
    .map(({ value }) => value === wanted.value);
}

/** Whether a file shows the fact. The last statement counts, so an appended `fail` beats an earlier `pass`. */
export function shows(evidence: Evidence, root: string, path: string): boolean {
  return evidence.line === undefined || statements(evidence, readText(root, path)).at(-1) === true;
}
