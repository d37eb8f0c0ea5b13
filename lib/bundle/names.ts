import { toSkillName } from "../skill/name.ts";

/** One visible folder name on Linux, macOS and Windows, and short enough in any script. */
const PORTABLE = /^(?![. -])[^\p{C}\\/:*?"<>|]{1,80}(?<![. ])$/u;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** The folder for a skill of this name. A name is other people's text, so it is kept only if it can do no harm. */
export function folderName(name: string): string {
  const folder = PORTABLE.test(name)
    ? name
    : toSkillName(name)
        .slice(0, 64)
        .replace(/[-\p{Cs}]+$/u, "");
  return WINDOWS_DEVICE.test(folder) ? `skill-${folder}` : folder || "skill";
}
