import { dirname, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies below it. Both must be absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path === folder || path[folder.length] === sep || folder.endsWith(sep));
}

/** An empty, `.` or `..` step. */
const DOT_PART = /[\\/]\.{0,2}(?:[\\/]|$)/;

/** The way from one path to another, with forward slashes on every system. */
export function relativePosix(from: string, to: string): string {
  const isPlainlyBelow = from !== "" && to.startsWith(from + sep) && !DOT_PART.test(to.slice(from.length));
  return (isPlainlyBelow ? to.slice(from.length + 1) : relative(from, to)).replaceAll(sep, "/");
}

/** The same for any two names that some disk cannot tell apart. */
export function diskKey(name: string): string {
  return name.normalize().toLowerCase();
}

/** `path`, then each folder above it up to the root. */
export function* ancestors(path: string): Generator<string> {
  for (let current = path; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}
