// Where the crew that `extends` names is. Its files are only ever read.

import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { clone, type GitAddress, isCommit, parseGitAddress, withoutSecrets } from "../../base/clone.ts";
import { sha256 } from "../../base/digest.ts";
import { CrewLoopError } from "../../base/errors.ts";
import { realPath, resolveLinks } from "../../base/locations.ts";
import { packageRoot } from "../../base/package.ts";
import { isInside, relativePosix } from "../../base/paths.ts";
import { STATE_FOLDER, stateFolder } from "../../base/state.ts";
import { CREW_FILE } from "../../skill/discover.ts";

/** How `extends` names the crew that comes with this package. */
export const BUNDLED = "crewloop";
/** Where a project keeps its own crew, since its root may have a `skills/` or `references/` for other things. */
export const PROJECT_CREW: string = `${STATE_FOLDER}/crew`;

export interface CrewFolder {
  /** The real folder with the crew file. */
  root: string;
  /** The download that it is part of. A crew from someone else's repository may read nothing outside it. */
  download?: string;
}

/** A project's own crew, or the one in any folder. */
export function crewIn(folder: string): string | undefined {
  return [join(folder, PROJECT_CREW), folder].find((root) => existsSync(join(root, CREW_FILE)));
}

/** How the crew in `root` names a base in a folder. It starts with a dot, so it is never taken for a name. */
export function relativeBase(root: string, folder: string): string {
  return relativePosix(root, resolveLinks(resolve(folder))).replace(/^(?!\.\.(?:\/|$))/, "./");
}

/** A git base is downloaded on first use, and again only to `refresh` it. */
export function findBase(named: string, from: CrewFolder, refresh: boolean): CrewFolder {
  if (named === BUNDLED) return { root: resolveLinks(packageRoot) };
  const address = parseGitAddress(named);
  const download = address ? downloaded(address, refresh) : from.download;
  const folder = address ? (download as string) : resolve(from.root, named);
  const root = realPath(existsSync(join(folder, CREW_FILE)) ? folder : (crewIn(folder) ?? "\0"));
  if (!root) {
    throw new CrewLoopError(
      `There is no crew at ${withoutSecrets(named)}.`,
      `Name \`${BUNDLED}\`, a folder with ${CREW_FILE} (from the folder that contains this crew's references/), or a git URL with a #ref.`,
    );
  }
  if (download && !isInside(download, root)) {
    throw new CrewLoopError(
      `${withoutSecrets(named)} leads out of the repository that the base came from.`,
      `A crew in git can extend \`${BUNDLED}\`, a git URL, or a folder in its own repository.`,
    );
  }
  return { root, download };
}

function downloaded(address: GitAddress, refresh: boolean): string {
  const { id, ref } = address;
  if (!ref) {
    throw new CrewLoopError(
      `${id} names no version, so each machine could get another one.`,
      "Add a #tag, #branch or #commit.",
    );
  }
  const folder = join(stateFolder({ create: true }), "bases", sha256(`${id}#${ref}`).slice(0, 32));
  if (existsSync(folder) && (!refresh || isCommit(ref))) return resolveLinks(folder);
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    clone(address, draft);
    // Its settings contain the URL, with any password.
    rmSync(join(draft, ".git"), { recursive: true, force: true });
    if (refresh) rmSync(folder, { recursive: true, force: true });
    // Another command may have downloaded it meanwhile.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return resolveLinks(folder);
}
