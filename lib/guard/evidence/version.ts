// A manifest without the project's own version, so that a bump is no change and anything else is.

import { basename } from "node:path";
import { parseJsonObject } from "../../base/json.ts";

const NUMBER = String.raw`v?\d[\w.+!-]*`;
const VERSION_KEY = new RegExp(
  String.raw`^([ \t]*["']?version(?:_?name)?["']?[ \t]*[:=][ \t]*["']?)${NUMBER}`,
  "im",
);
const ONLY_NUMBER = new RegExp(String.raw`^\s*${NUMBER}\s*$`);
const OWN_TABLE = /^\[(?:package|workspace\.package|project|tool\.poetry)\]/;
/** In Cargo.lock a package of the workspace has no source. In uv.lock its source is a folder. */
const OWN_LOCK_ENTRY = /^\[\[package\]\](?![\s\S]*^source = (?!\{ (?:editable|virtual) ))/m;

export function withoutVersion(path: string, content: string): string {
  const text = content.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const name = basename(path);
  const json = name.endsWith(".json") && parseJsonObject(text);
  if (json) return withoutJsonVersion(json);
  if (name.endsWith(".xml")) return withoutXmlVersion(text);
  if (/\.(?:toml|lock)$/.test(name)) {
    const isOwn = (table: string): boolean => OWN_TABLE.test(table) || OWN_LOCK_ENTRY.test(table);
    return text
      .split(/^(?=\[)/m)
      .map((table) => (isOwn(table) ? table.replace(VERSION_KEY, "$1") : table))
      .join("");
  }
  if (/\.ya?ml$/.test(name)) return text.replace(/^version:.*/m, (line) => line.replace(VERSION_KEY, "$1"));
  return ONLY_NUMBER.test(text) ? "" : text.replace(VERSION_KEY, "$1");
}

/** npm rewrites the layout when it bumps, so the data is compared and not the text. */
function withoutJsonVersion(manifest: Record<string, unknown>): string {
  const workspaces = Object.entries(manifest.lockfileVersion ? (manifest.packages ?? {}) : {}).flatMap(
    ([path, entry]) => (path.includes("node_modules/") ? [] : entry),
  );
  for (const own of [manifest, ...workspaces]) if (ONLY_NUMBER.test(own?.version)) own.version = "";
  return JSON.stringify(manifest);
}

/** Only the `version` directly below the root is the project's. The others belong to its parent and dependencies. */
function withoutXmlVersion(text: string): string {
  let depth = 0;
  return text.replace(
    /<!--[\s\S]*?-->|<(\/?)([\w:.-]+)([^<>]*)>([^<]*)/g,
    (whole, closes, tag, rest, inner) => {
      if (!tag || rest.endsWith("/")) return whole;
      depth += closes ? -1 : 1;
      return !closes && depth === 2 && tag === "version" && ONLY_NUMBER.test(inner) ? "<version>" : whole;
    },
  );
}
