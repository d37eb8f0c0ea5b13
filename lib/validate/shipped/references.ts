import { dirname } from "node:path";
import { ancestors } from "../../base/paths.ts";
import { SourceFile, type Span } from "../../base/source-file.ts";
import { hasSkillName, SKILL_FILE } from "../../skill/discover.ts";
import type { Disk } from "../../skill/disk.ts";
import { MarkdownDocument } from "../../skill/document.ts";
import type { LinkTarget } from "../../skill/links.ts";
import { type NamedFile, Page } from "../../skill/pages.ts";
import type { Skill } from "../../skill/skill.ts";
import { skipFrontmatter } from "../../skill/split.ts";
import { pathSpan } from "./destination.ts";
import type { Member } from "./member.ts";

/** A link, or a path in backticks, that leads to something. */
export interface Reference extends Span {
  /** A link's path is a URL, and a path in backticks is not. */
  isLink: boolean;
  /** The path as written, decoded. */
  written: string;
  target: string;
  isFolder: boolean;
}

/** The references in a Markdown file for which `matters` holds. The file is parsed only if there may be one. */
export function findReferences(
  member: Member,
  skill: Skill,
  disk: Disk,
  matters: (written: string, target: string) => boolean,
): { text: string; references: Reference[] } | undefined {
  if (member.textFault) return undefined;
  const text = member.stored.bytes.toString();
  const byStart = new Map<number, Reference>();
  // A symlinked file may mean its paths from where it stands, or from where it really is.
  for (const path of new Set([member.route, member.real])) {
    const file = new SourceFile(path, text);
    const page = new Page(
      ownerOf(path, skill, disk),
      new MarkdownDocument(file, skipFrontmatter(file)),
      disk,
    );
    const leadsSomewhere = ({ written, lookup }: LinkTarget): boolean => written !== "" && !!lookup?.found;
    const isWanted = (target: LinkTarget): boolean =>
      leadsSomewhere(target) &&
      (member.route !== member.real || matters(target.written, (target.lookup as { path: string }).path));
    const add = ({ written, lookup }: LinkTarget, span: Span | undefined, isLink: boolean): void => {
      if (!span || !lookup?.found || byStart.has(span.start)) return;
      const { start, end } = span;
      byStart.set(start, {
        start,
        end,
        isLink,
        written,
        target: lookup.path,
        isFolder: lookup.kind === "folder",
      });
    };
    for (const target of page.linksWhere(isWanted)) add(target, pathSpan(text, target.link), true);
    for (const named of page.namedFiles)
      if (isWanted(named) && isMeant(named, page)) add(named, named, false);
  }
  return { text, references: [...byStart.values()] };
}

/** A bare `SKILL.md` speaks of any skill, and code is an example. */
function isMeant({ written, start }: NamedFile, { document }: Page): boolean {
  return !hasSkillName(written) && !document.codeBlockAt(start);
}

/** Paths in a file may start from the folder of the skill that it was written for, which need not be this one. */
function ownerOf(path: string, skill: Skill, disk: Disk): Skill {
  const isSkillFolder = (folder: string): boolean =>
    folder === skill.location?.realDir || disk.list(folder).has(SKILL_FILE);
  const folder = dirname(path);
  const dir = hasSkillName(path.slice(folder.length + 1))
    ? folder
    : ([...ancestors(folder)].find(isSkillFolder) ?? folder);
  return { ...skill, dir, location: skill.location && { ...skill.location, realDir: dir } };
}
