import { CrewLoopError, isCrewLoopError } from "../../base/errors.ts";
import { packageRoot } from "../../base/package.ts";
import { pack } from "../../bundle/pack.ts";
import { describePack } from "../../bundle/pack-report.ts";
import type { Collection } from "../../skill/collection.ts";
import { loadProject, requireProved } from "../../validate/project.ts";

export function run(
  dir: string | undefined,
  flags: { agent?: string[]; out: string; force?: boolean },
): number {
  const collection = dir === undefined ? loadWorkingDirectory() : loadProject(dir);
  const result = pack(requireProved(collection), { out: flags.out, agents: flags.agent, force: flags.force });
  process.stdout.write(describePack(result, collection, process.cwd()));
  return result.refused.length > 0 || result.packed.length === 0 || collection.unlisted.size > 0 ? 1 : 0;
}

function loadWorkingDirectory(): Collection {
  try {
    return loadProject(".");
  } catch (error) {
    if (!isCrewLoopError(error) || !error.message.startsWith("No skill found")) throw error;
    throw new CrewLoopError(
      error.message,
      `Name a folder of skills, or pack the crew that comes with CrewLoop:\n  crewloop pack "${packageRoot}"`,
    );
  }
}
