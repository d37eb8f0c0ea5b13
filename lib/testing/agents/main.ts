// `npm run test:agents`: downloads the chosen agents and the pinned files, then runs their tests cut off from the machine.
import { dirname, join } from "node:path";
import { isCrewLoopError } from "../../base/errors.ts";
import { packageRoot } from "../../base/package.ts";
import { runIsolated } from "./isolation.ts";
import { type FileName, PINNED_FILES, PINS } from "./pins.ts";
import { chosenAgents, TESTED_AGENTS } from "./selection.ts";
import { CACHE, pinnedCommand, pinnedFile } from "./toolchain.ts";

function testAgents(vitestArgs: string[]): number {
  const chosen = chosenAgents();
  const leftOut = TESTED_AGENTS.filter((agent) => !chosen.includes(agent));
  console.log(`Testing with ${chosen.map((agent) => `${agent} ${PINS[agent].version}`).join(", ")}`);
  if (leftOut.length > 0) console.log(`Left out by CREWLOOP_TEST_AGENTS: ${leftOut.join(", ")}`);
  for (const agent of chosen) pinnedCommand(agent);
  for (const name of Object.keys(PINNED_FILES)) pinnedFile(name as FileName);

  const vitest = [process.execPath, join(packageRoot, "node_modules/vitest/vitest.mjs")];
  const nodeFolder = dirname(dirname(process.execPath));
  const { CI, TERM, NO_COLOR, XDG_CACHE_HOME, CREWLOOP_TEST_AGENTS } = process.env;
  return runIsolated(
    [...vitest, "run", "--project", "agents", ...vitestArgs],
    [packageRoot, CACHE, nodeFolder],
    { CI, TERM, NO_COLOR, XDG_CACHE_HOME, CREWLOOP_TEST_AGENTS },
  );
}

try {
  process.exitCode = testAgents(process.argv.slice(2));
} catch (error) {
  if (!isCrewLoopError(error)) throw error;
  console.error(`${error.message}\n${error.help}`);
  process.exitCode = 2;
}
