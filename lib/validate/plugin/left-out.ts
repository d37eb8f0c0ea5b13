import { basename, dirname } from "node:path";
import { groupBy } from "../../base/group-by.ts";

/** A name that marks something as not meant for users. */
const PRIVATE_NAME =
  /^[._]|(?:^|[-_])(?:templates?|examples?|deprecated|archived?|drafts?|internal)(?:$|[-_.])/i;

export function isPrivate(path: string): boolean {
  return PRIVATE_NAME.test(basename(path));
}

/** The paths that were probably forgotten: those missing from a list that has nearly all others in their folder. */
export function leftOut(
  paths: readonly string[],
  isListed: (path: string) => boolean,
  missingPerListed: number = 0.5,
): string[] {
  return [...groupBy(paths, dirname).values()].flatMap((siblings) => {
    const missing = siblings.filter((path) => !isListed(path) && !isPrivate(path));
    const listed = siblings.filter(isListed).length;
    return missing.length <= Math.max(Math.min(listed, 2), listed * missingPerListed) ? missing : [];
  });
}
