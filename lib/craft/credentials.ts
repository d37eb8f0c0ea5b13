import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../base/limits.ts";
import { list } from "../base/words.ts";
import { findCredentials } from "../secrets/credentials.ts";
import type { Change } from "./git.ts";

/** The files in `dir` to which these changes add a credential, and what to tell the agent. A moved one is not new. */
export function addedCredentials(
  changes: readonly Change[],
  dir: string,
): { paths: string[]; fault: string } | undefined {
  const old = changes.map(({ patch }) => patch.replace(/^\+.*\n?/gm, "").replace(/^./gm, "")).join("\n");
  const found = changes.flatMap((change) => {
    const text = textAfter(change, dir);
    const added = findCredentials(text).find(({ start, end }) => !old.includes(text.slice(start, end)));
    return added ? { path: change.path, kind: added.kind } : [];
  });
  if (found.length === 0) return undefined;
  const places = list(found.map(({ path, kind }) => `${path} (${kind})`));
  return {
    paths: found.map(({ path }) => path),
    fault: `A credential is never committed, so this step's edits to ${places} were undone. Read it from an environment variable, or use a placeholder.`,
  };
}

/** The new side of a patch. That of a new binary file shows nothing, so the file is read. */
function textAfter({ path, patch, before }: Change, dir: string): string {
  if (before || !/^Binary files /m.test(patch))
    return patch.replace(/^(?![ +]).*\n?|^\+\+\+ .*\n/gm, "").replace(/^./gm, "");
  const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LIMITS.bundleBytes ? readFileSync(join(dir, path), "utf8") : "";
}
