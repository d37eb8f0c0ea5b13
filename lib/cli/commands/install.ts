import { list } from "../../base/words.ts";
import { planAndApply } from "../../install/apply.ts";
import { agentsToInstall } from "../../install/detect.ts";
import { delegate, requireDiamondBlock } from "../../install/diamondblock.ts";
import { type InstallOptions, planInstall } from "../../install/install.ts";
import { formatPlan } from "../../install/report.ts";
import { scopeFor } from "../../install/scope.ts";
import { withSource } from "../../install/source.ts";

export interface Flags extends InstallOptions {
  from?: string;
  project?: boolean;
  dryRun?: boolean;
  diamondblock?: boolean;
}

export async function run({
  from,
  project,
  dryRun = false,
  diamondblock,
  ...options
}: Flags): Promise<number> {
  const scope = scopeFor(project);
  const memory = diamondblock && {
    program: requireDiamondBlock(),
    agents: agentsToInstall(options.agent, []),
  };
  const plan = await withSource(from, scope, (source) =>
    planAndApply(scope, () => planInstall(scope, source, options), dryRun),
  );
  process.stdout.write(formatPlan(plan, dryRun));

  const failed = memory ? await delegate(memory.program, memory.agents, dryRun) : [];
  if (failed.length > 0)
    console.error(`DiamondBlock's install failed for ${list(failed.map(({ name }) => name))}.`);
  return plan.skipped.length + failed.length > 0 ? 1 : 0;
}
