import { basename, dirname, resolve } from "node:path";
import { watch as watchPaths } from "chokidar";
import { CrewLoopError, isCrewLoopError } from "../../base/errors.ts";
import { CREW_FILE, crewSkillFolders, SKIPPED_FOLDERS } from "../../skill/discover.ts";
import { Disk, followLink } from "../../skill/disk.ts";
import { BASELINE_FILE } from "../../validate/baseline.ts";
import { CONFIG_FILES, findUp } from "../../validate/config.ts";

/** An editor's save is several events in a row. */
const SETTLE_MS = 80;

/** Runs `check` now and after every change, until the process is interrupted. */
export function watch(paths: string[], check: () => number, clearScreen: boolean): Promise<number> {
  const folders = paths.map((path) => {
    const kind = followLink(path);
    if (!kind) throw new CrewLoopError(`${path} does not exist.`, "Give a file or folder to watch.");
    return resolve(kind === "folder" ? path : dirname(path));
  });
  const roots = folders.flatMap((folder) => {
    // A role's findings depend on its whole crew.
    const crewFile = findUp(folder, [CREW_FILE]);
    const crewFolders = crewFile
      ? [dirname(crewFile), ...crewSkillFolders(resolve(crewFile, "../.."), new Disk())]
      : [];
    return [
      folder,
      ...crewFolders,
      findUp(folder, CONFIG_FILES) ?? [],
      findUp(folder, [BASELINE_FILE]) ?? [],
    ].flat();
  });
  const rerun = (): void => {
    if (clearScreen) console.clear();
    try {
      check();
    } catch (error) {
      // A half-typed config file is no reason to stop watching.
      if (!isCrewLoopError(error)) throw error;
      console.error(`crewloop: ${error.message}\n${error.help}`);
    }
    console.error("Watching for changes. Press Ctrl+C to stop.");
  };

  let timer: NodeJS.Timeout | undefined;
  return new Promise((_, reject) => {
    watchPaths([...new Set(roots)], {
      ignoreInitial: true,
      ignored: (path) => SKIPPED_FOLDERS.has(basename(path)),
    })
      .on("ready", rerun)
      .on("error", (error) => ((error as NodeJS.ErrnoException).code === "ELOOP" ? undefined : reject(error)))
      .on("all", () => {
        clearTimeout(timer);
        timer = setTimeout(rerun, SETTLE_MS);
      });
  });
}
