import { basename } from "node:path";
import { relativePosix } from "../base/paths.ts";
import { type CommandPath, findCommandPaths } from "./command-paths.ts";
import { SKILL_FILE } from "./discover.ts";
import type { Disk } from "./disk.ts";
import type { MarkdownDocument } from "./document.ts";
import { type LinkTarget, type ResolvedLink, resolveLink, resolveLinks } from "./links.ts";
import { findNamedFiles, type NamedFile } from "./named-files.ts";
import { possibleLinks } from "./prescan.ts";
import type { Skill } from "./skill.ts";

export type { NamedFile };

/** Files about the project's past, its plans, or how to work on it. */
const NOTES =
  /(?:^|\/)(?:(?:change[-_]?log|changes|history|release[-_]?notes|todos?|roadmap|backlog|contributing)(?:[._-][\w-]+)?\.md$|docs?\/(?:.+\/)?(?:designs?|plans?|specs?|adrs?|rfcs?|proposals?|decisions|archive|releases?)\/)/i;
const NOTES_IN_CAPITALS =
  /^(?:docs?\/)?(?:DESIGN|ARCHITECTURE|PLAN|NOTES|IDEAS|IMPROVEMENTS|MIGRATION|UPGRADING)\b/;

/** One Markdown file as a skill's reader meets it. */
export class Page {
  readonly skill: Skill;
  readonly document: MarkdownDocument;
  readonly namedFiles: readonly NamedFile[];
  /** Where every link leads, along with whatever only looks like a link. Usually found without a parse. */
  readonly possibleTargets: readonly LinkTarget[];
  /** A changelog, to-do list or design note, or a page that only those lead to. It names things that are gone or planned. */
  readonly isNotes: boolean;
  private readonly disk: Disk;
  private paths: readonly CommandPath[] | undefined;
  private resolved: readonly ResolvedLink[] | undefined;

  constructor(skill: Skill, document: MarkdownDocument, disk: Disk, isNotes: boolean = false) {
    this.skill = skill;
    this.isNotes = isNotes;
    this.document = document;
    this.disk = disk;
    if (document.file.fault) this.resolved = [];
    this.namedFiles = document.file.fault ? [] : findNamedFiles(document, skill, disk);
    const urls = document.file.fault ? undefined : possibleLinks(document.body);
    this.possibleTargets = urls
      ? [...new Set(urls)].map((url) => resolveLink(url, document.file.path, skill, disk))
      : this.links;
  }

  get commandPaths(): readonly CommandPath[] {
    this.paths ??= findCommandPaths(this.document);
    return this.paths;
  }

  /** This parses the file if it may have any. */
  get links(): readonly ResolvedLink[] {
    this.resolved ??= resolveLinks(this.document, this.skill, this.disk);
    return this.resolved;
  }

  /** The links that pass a test. The file is parsed only if something that looks like a link does. */
  linksWhere(test: (target: LinkTarget) => boolean): ResolvedLink[] {
    return this.possibleTargets.some(test) ? this.links.filter(test) : [];
  }
}

export function isMarkdown(path: string): boolean {
  return /\.(?:md|markdown)$/i.test(path);
}

/** A skill's SKILL.md, then all the Markdown that it leads to within the skill or its crew's references. */
export function pagesOf(skill: Skill, disk: Disk): Page[] {
  const pages = new Map<MarkdownDocument, Page>();
  const [instructions, notes] = [new Set([skill.document]), new Set<MarkdownDocument>()];
  for (const queue of [instructions, notes]) {
    for (const document of queue) {
      if (pages.has(document)) continue;
      const page = new Page(skill, document, disk, queue === notes);
      pages.set(document, page);
      for (const { lookup, place } of [...page.possibleTargets, ...page.namedFiles]) {
        if (!lookup?.found || lookup.kind !== "file" || place === "outside") continue;
        const isOtherPage = isMarkdown(lookup.path) && lookup.path !== skill.file.path;
        if (!isOtherPage || basename(lookup.path) === SKILL_FILE) continue;
        const route = relativePosix(skill.dir, lookup.path);
        (NOTES.test(route) || NOTES_IN_CAPITALS.test(route) ? notes : queue).add(disk.markdown(lookup.path));
      }
    }
  }
  return [...pages.values()];
}
