import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { clone, type GitAddress, parseGitAddress, withoutSecrets } from "../base/clone.ts";
import { CrewLoopError, isCrewLoopError } from "../base/errors.ts";
import { resolveLinks } from "../base/locations.ts";
import { packageRoot } from "../base/package.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { folderName } from "../bundle/names.ts";
import { crewIn } from "../crew/extend/base.ts";
import { mayExtend } from "../crew/extend/collection.ts";
import { type Collection, loadCollection } from "../skill/collection.ts";
import { CREW_FILE } from "../skill/discover.ts";
import { loadProject } from "../validate/project.ts";
import { OWN_SOURCE } from "./record.ts";
import type { Scope } from "./scope.ts";

/** Where npx, `pnpm dlx`, `yarn dlx` and bunx unpack a package for a while. */
const RUNNER_CACHE = /[\\/](?:_npx|dlx|dlx-\d+|bunx-[^\\/]+)[\\/]/;

/** What is being installed from. */
export interface Source {
  /** Its name in the record, without any password. */
  id: string;
  dir: string;
  collection: Collection;
  /** It may be gone tomorrow, so nothing can link to it. */
  isTemporary: boolean;
  /** It was not named with `--from`. */
  isDefault?: boolean;
}

/** Lends out the project's own crew or else the one in this package, a folder, or a clone that is deleted afterwards. */
export async function withSource<T>(
  from: string | undefined,
  scope: Scope,
  use: (source: Source) => Promise<T>,
): Promise<T> {
  const isDefault = from === undefined;
  const own = isDefault && scope.project ? crewIn(scope.project) : undefined;
  const folder = own && mayExtend(own) ? own : from;
  const dir = resolve(folder ?? packageRoot);
  const isTemporary = RUNNER_CACHE.test(dir);
  if (folder === undefined)
    return use({
      id: OWN_SOURCE,
      dir,
      collection: loadCollection(join(dir, "skills")),
      isTemporary,
      isDefault,
    });
  if (folder !== "" && existsSync(dir)) {
    const collection = loadProject(isDefault ? join(dir, CREW_FILE) : dir, { refresh: true });
    return use({ id: folderId(resolveLinks(dir), scope), dir, collection, isTemporary, isDefault });
  }
  const address = parseGitAddress(folder);
  if (!address) {
    throw new CrewLoopError(
      `"${withoutSecrets(folder)}" is neither a folder nor a git URL.`,
      "Give --from a folder of skills, or a URL such as https://HOST/OWNER/REPO.git#TAG.",
    );
  }
  const scratch = mkdtempSync(join(tmpdir(), "crewloop-clone-"));
  try {
    return await use(cloneSource(address, resolveLinks(scratch)));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function folderId(dir: string, { project }: Scope): string {
  if (!project) return dir;
  const way = relativePosix(project, dir);
  return isInside(project, dir) ? `./${way}` : way;
}

function cloneSource(address: GitAddress, scratch: string): Source {
  const { id } = address;
  // A skill at the top of a repository may take its name from the folder.
  const dir = join(scratch, folderName(id.split(/[/:]/).at(-1) ?? ""));
  clone(address, dir);
  try {
    return { id, dir, collection: loadProject(dir, { refresh: true }), isTemporary: true };
  } catch (failure) {
    if (!isCrewLoopError(failure)) throw failure;
    throw new CrewLoopError(failure.message.replaceAll(dir, id), failure.help);
  }
}
