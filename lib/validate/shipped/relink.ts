import { posix } from "node:path";
import { isInside } from "../../base/paths.ts";
import { applyEdits, type Edit } from "../../base/source-file.ts";
import type { Disk } from "../../skill/disk.ts";
import { SKILL_FOLDER_PREFIX } from "../../skill/links.ts";
import { isMarkdown } from "../../skill/pages.ts";
import type { Skill } from "../../skill/skill.ts";
import type { Contents } from "./contents.ts";
import { spellPath } from "./destination.ts";
import type { Member } from "./member.ts";
import { realDirOf } from "./policy.ts";
import { findReferences } from "./references.ts";

/**
 * Adds whatever the skill's Markdown leads to, however indirectly, and points each link at the copy.
 * A caller that has read a file already can tell, through `mayLeave`, whether a path in it leads out of the skill.
 */
export function relink(
  contents: Contents,
  skill: Skill,
  disk: Disk,
  mayLeave: (member: Member) => boolean = hasParentPath,
): void {
  const dir = realDirOf(skill);
  for (const member of contents.members.values()) {
    if (!isMarkdown(member.path)) continue;
    const isInPlace = member.route === member.real && isInside(dir, member.route);
    if (isInPlace && !contents.hasRenamed && !mayLeave(member)) continue;

    const found = findReferences(member, skill, disk, (written, target) => {
      const place = contents.members.get(target)?.path;
      return place === undefined || !leadsTo(written, member, place, isInPlace);
    });
    if (!found) continue;
    const edits: Edit[] = [];
    for (const { start, end, written, target, isFolder, isLink } of found.references) {
      const place = contents.placeOf(target, isFolder, isLink);
      if (place === undefined || leadsTo(written, member, place, isInPlace)) continue;
      const prefix = SKILL_FOLDER_PREFIX.exec(written)?.[0];
      const way = prefix
        ? prefix + place
        : posix.relative(`/${posix.dirname(member.path)}`, `/${place}`) || ".";
      const path = written.endsWith("/") && !isMarkdown(place) ? `${way}/` : way;
      const old = { source: found.text.slice(start, end), decoded: written };
      edits.push({ start, end, text: isLink ? spellPath(path, old) : path });
    }
    if (edits.length > 0) member.relinked = Buffer.from(applyEdits(found.text, edits));
  }
}

export function hasParentPath({ stored }: Member): boolean {
  return stored.bytes.includes("../");
}

/** Whether a path as it is written already reaches a place in the packaged skill. */
function leadsTo(written: string, from: Member, place: string, mayStartAtTop: boolean): boolean {
  const route = written.replace(SKILL_FOLDER_PREFIX, "");
  const reaches = (folder: string): boolean =>
    posix.join(folder, route).replace(/\/$/, "") === (place || ".");
  if (route !== written) return reaches(".");
  return reaches(posix.dirname(from.path)) || (mayStartAtTop && reaches("."));
}
