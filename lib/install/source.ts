import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { CrewLoopError, isCrewLoopError } from "../base/errors.ts";
import { runGitSync } from "../base/git.ts";
import { resolveLinks } from "../base/locations.ts";
import { packageRoot } from "../base/package.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { folderName } from "../bundle/names.ts";
import { type Collection, loadCollection } from "../skill/collection.ts";
import { loadProject } from "../validate/project.ts";
import { OWN_SOURCE } from "./record.ts";
import type { Scope } from "./scope.ts";

const GIT_URL = /^(?:(?:git\+)?(?:https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)/;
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
}

/** Lends out the crew in this package, a folder, or a clone that is deleted afterwards. */
export async function withSource<T>(
  from: string | undefined,
  scope: Scope,
  use: (source: Source) => Promise<T>,
): Promise<T> {
  const dir = resolve(from ?? packageRoot);
  const isTemporary = RUNNER_CACHE.test(dir);
  if (from === undefined)
    return use({ id: OWN_SOURCE, dir, collection: loadCollection(join(dir, "skills")), isTemporary });
  if (from !== "" && existsSync(dir))
    return use({ id: folderId(resolveLinks(dir), scope), dir, collection: loadProject(dir), isTemporary });
  if (!GIT_URL.test(from)) {
    throw new CrewLoopError(
      `"${withoutSecrets(from)}" is neither a folder nor a git URL.`,
      "Give --from a folder of skills, or a URL such as https://HOST/OWNER/REPO.git#TAG.",
    );
  }
  const scratch = mkdtempSync(join(tmpdir(), "crewloop-clone-"));
  try {
    return await use(await clone(from, resolveLinks(scratch)));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function folderId(dir: string, { project }: Scope): string {
  if (!project) return dir;
  const way = relativePosix(project, dir);
  return isInside(project, dir) ? `./${way}` : way;
}

/** A token may stand in the place of an HTTP user name, too. */
function withoutSecrets(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/g, "$1").replace(/(:\/\/[^/\s:]*):[^/\s]*@/g, "$1@");
}

async function clone(from: string, scratch: string): Promise<Source> {
  const [url = "", ref] = from.replace(/^git\+/, "").split(/#(.*)/);
  const id = withoutSecrets(url).replace(/(?:\.git)?\/?$/, "");
  // A skill at the top of a repository may take its name from the folder.
  const dir = join(scratch, folderName(id.split(/[/:]/).at(-1) ?? ""));
  const options = [
    "--quiet",
    "--depth=1",
    "--config=core.autocrlf=false",
    ...(ref ? [`--branch=${ref}`] : []),
  ];
  const { status, stderr, error } = runGitSync(["clone", ...options, "--", url, dir], {
    cwd: process.cwd(),
    env: process.stdin.isTTY ? {} : { GIT_TERMINAL_PROMPT: process.env.GIT_TERMINAL_PROMPT ?? "0" },
  });
  if (error) throw new CrewLoopError("git could not be started.", "Install git, or give --from a folder.");
  if (status !== 0) {
    throw new CrewLoopError(
      `git could not clone ${id}: ${withoutSecrets(stderr.trim())}`,
      "Check the URL, any #branch or #tag after it, and your access.",
    );
  }
  try {
    return { id, dir, collection: loadProject(dir), isTemporary: true };
  } catch (failure) {
    if (!isCrewLoopError(failure)) throw failure;
    throw new CrewLoopError(failure.message.replaceAll(dir, id), failure.help);
  }
}
