const ENVELOPE_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;
const DIFF_HEADER = /^--- (?:a\/)?([^\t\r\n]+)(?:\t.*)?\r?\n\+\+\+ (?:b\/)?([^\t\r\n]+)/gm;

/** The files that a patch touches, in the `*** Begin Patch` form or as a unified diff. */
export function patchedPaths(patch: string): string[] {
  const header = patch.includes("*** Begin Patch") ? ENVELOPE_HEADER : DIFF_HEADER;
  return [...patch.matchAll(header)]
    .flatMap((match) => match.slice(1))
    .map((path) => path.trim())
    .filter((path) => path !== "/dev/null");
}
