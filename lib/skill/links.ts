import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isInside } from "../base/paths.ts";
import type { Disk, Lookup } from "./disk.ts";
import type { MarkdownDocument } from "./document.ts";
import type { Link } from "./outline.ts";
import type { Skill } from "./skill.ts";

/** Where a local link leads. */
export interface LinkTarget {
  /** The path as written, decoded. Empty for a link within the file. */
  written: string;
  /** The absolute path it asks for, which may not exist. */
  path: string;
  /** Decoded, without its `#`. */
  fragment: string | undefined;
  /** `crew`: in the crew's own `references/`. `absolute`: from the root of a disk or site, so never looked up. */
  place: "skill" | "crew" | "outside" | "absolute";
  lookup: Lookup | undefined;
}

export interface ResolvedLink extends LinkTarget {
  link: Link;
}

/** The ways in which agents spell "this skill's folder". */
export const SKILL_FOLDER_PREFIX: RegExp =
  /^(?:\$?\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT)\}?|[{<](?:(?:this[-_])?skill[-_]?(?:root|dir|directory|folder|path)|path-to-(?:this-)?skill|SKILL_(?:DIR|ROOT|PATH))[}>])\//;

/** Resolves an address found in the file at `from`, which belongs to `skill` or is led to by it. */
export function resolveLink(url: string, from: string, skill: Skill, disk: Disk): LinkTarget {
  const [, address = "", hash] = /^([^#?]*)(?:\?[^#]*)?(?:#(.*))?$/s.exec(url) ?? [];
  const written = decode(address);
  const fragment = hash ? decode(hash) : undefined;
  if (isAbsolute(written) || /^(?:~|[a-z]:|file:)[\\/]/i.test(written)) {
    return { written, path: written, fragment, place: "absolute", lookup: undefined };
  }
  if (written === "") {
    return {
      written,
      path: from,
      fragment,
      place: placeOf(from, skill),
      lookup: { found: true, path: from, kind: "file" },
    };
  }

  const route = written.replace(SKILL_FOLDER_PREFIX, "");
  const attempt = (folder: string): LinkTarget => {
    // Out of a symlinked skill, `..` leads to the parent of its real folder.
    const leaves =
      route.includes("..") && isInside(skill.dir, folder) && !isInside(skill.dir, resolve(folder, route));
    const start = leaves ? join(skill.location?.realDir ?? skill.dir, relative(skill.dir, folder)) : folder;
    const path = resolve(start, route);
    return {
      written,
      path,
      fragment,
      place: placeOf(path, skill),
      lookup: skill.location && disk.lookup(start, path),
    };
  };
  const own = attempt(route === written ? dirname(from) : skill.dir);
  if (own.lookup?.found !== false || dirname(from) === skill.dir || !isInside(skill.dir, from)) return own;
  // The specification has paths start at the skill's folder, and agents read them so in any of its files.
  const fromRoot = attempt(skill.dir);
  return fromRoot.lookup?.found && fromRoot.place === "skill" ? fromRoot : own;
}

export function resolveLinks(document: MarkdownDocument, skill: Skill, disk: Disk): ResolvedLink[] {
  return document.localLinks.map((link) => ({
    link,
    ...resolveLink(link.url, document.file.path, skill, disk),
  }));
}

function placeOf(path: string, skill: Skill): LinkTarget["place"] {
  if (isInside(skill.dir, path) || (skill.location && isInside(skill.location.realDir, path))) return "skill";
  return skill.crewRoot && isInside(join(skill.crewRoot, "references"), path) ? "crew" : "outside";
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A stray `%` is part of the name.
    return text;
  }
}
