import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { CrewLoopError } from "../../base/errors.ts";
import { realPath } from "../../base/locations.ts";
import { isInside, relativePosix } from "../../base/paths.ts";
import { readSource } from "../../base/source-file.ts";
import { stateFolder } from "../../base/state.ts";
import { formatNumber, list } from "../../base/words.ts";
import { redact } from "../../secrets/credentials.ts";
import { isSecretFile } from "../../secrets/files.ts";
import { WORKSPACE_LIMITS } from "./limits.ts";
import { found } from "./rows.ts";
import { type Store, timestamp } from "./store.ts";

const PAGE_LENGTH = 20_000;

export interface Source {
  name: string;
  /** A folder's real path, as it was when a person approved it. */
  path: string;
  created_at: string;
}

export function listSources(store: Store): Source[] {
  return store.all("SELECT * FROM sources ORDER BY name");
}

function sourceNamed(store: Store, name: string): Source {
  const sources = listSources(store);
  const help =
    sources.length > 0 ? `The sources are ${list(sources.map((source) => source.name))}.` : "There are none.";
  return found(
    sources.find((source) => source.name === name),
    `approved source "${name}"`,
    help,
  );
}

export function approveSource(store: Store, name: string, folder: string): Source {
  const path = isAbsolute(folder) ? realPath(folder) : undefined;
  if (!path || !statSync(path).isDirectory()) {
    throw new CrewLoopError(`${folder} is not a folder.`, "A source is a folder of text files.");
  }
  if (listSources(store).some((source) => source.name === name)) {
    throw new CrewLoopError(
      `There is already a source "${name}".`,
      "Choose another name, or revoke that one.",
    );
  }
  const source = { name, path, created_at: timestamp() };
  store.insert("sources", source);
  return source;
}

export function revokeSource(store: Store, name: string): Source {
  const source = sourceNamed(store, name);
  store.run("DELETE FROM sources WHERE name = ?", name);
  return source;
}

const isOpenName = (name: string): boolean =>
  !name.startsWith(".") && name !== "node_modules" && !isSecretFile(name);

/** A file's text with credentials masked, if both its name and the place it leads to are open parts of the source. */
export function textIn(source: Source, path: string): string | undefined {
  const named = resolve(source.path, path);
  const isOpen = (place: string): boolean =>
    isInside(source.path, place) && relativePosix(source.path, place).split("/").every(isOpenName);
  const real = isOpen(named) ? realPath(named) : undefined;
  if (!real || !isOpen(real) || isInside(realPath(stateFolder()) ?? stateFolder(), real)) return undefined;
  const { text, start, fault } = readSource(real);
  return fault || text.includes("\0") ? undefined : redact(text.slice(start).replaceAll("\r\n", "\n"));
}

export function readKnowledge(
  store: Store,
  { source, path, offset = 0 }: { source: string; path: string; offset?: number },
): { source: string; path: string; text: string; next_offset: number | null } {
  // One answer for every cause, so that it tells nothing of what lies outside.
  const whole = found(
    textIn(sourceNamed(store, source), path),
    `readable file "${path}" in ${source}`,
    "Use a path from crew_knowledge_search. Only UTF-8 text inside the source is read, and no hidden or secret file.",
  );
  const text = whole.slice(offset, offset + PAGE_LENGTH).replace(/[\ud800-\udbff]$/, "");
  const end = offset + text.length;
  return { source, path, text, next_offset: end < whole.length ? end : null };
}

/** Each readable file of a source. Links to folders are not followed. */
export async function* textsOf(source: Source): AsyncGenerator<{ path: string; text: string }> {
  const folders = realPath(source.path) === source.path ? [source.path] : [];
  let [entries, length] = [0, 0];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (++entries > WORKSPACE_LIMITS.sourceEntries || length > WORKSPACE_LIMITS.sourceLength) {
        const [files, characters] = [WORKSPACE_LIMITS.sourceEntries, WORKSPACE_LIMITS.sourceLength].map(
          formatNumber,
        );
        throw new CrewLoopError(
          `The source "${source.name}" is over the limit of ${files} files or ${characters} characters.`,
          "Ask a person to approve a smaller folder in its place.",
        );
      }
      if (!isOpenName(entry.name)) continue;
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      const text = entry.isDirectory() ? undefined : textIn(source, path);
      length += text?.length ?? 0;
      if (text) yield { path: relativePosix(source.path, path), text };
      await yieldToOthers();
    }
  }
}
