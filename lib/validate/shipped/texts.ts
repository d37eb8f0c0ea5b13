import { isCrewLoopError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { SourceFile } from "../../base/source-file.ts";
import type { Skill } from "../../skill/skill.ts";
import type { Member } from "./member.ts";
import { realDirOf } from "./policy.ts";

/** Where findings say a shipped file is: one of the skill's own lies below the folder as the user named it. */
export function shownPath({ route }: Member, skill: Skill): string {
  const dir = realDirOf(skill);
  return isInside(dir, route) ? skill.dir + route.slice(dir.length) : route;
}

/** Whatever text can be made out in a file of any kind or size. Nothing if it cannot be read, and so cannot be shipped. */
export function textOf(member: Member, skill: Skill): SourceFile | undefined {
  try {
    return new SourceFile(shownPath(member, skill), decode(member.stored.bytes));
  } catch (error) {
    if (!isCrewLoopError(error)) throw error;
    return undefined;
  }
}

/** Windows PowerShell saves redirected output as UTF-16. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "fffe") return bytes.toString("utf16le");
  if (mark !== "feff") return bytes.toString();
  return Buffer.from(bytes.subarray(0, bytes.length & ~1))
    .swap16()
    .toString("utf16le");
}
