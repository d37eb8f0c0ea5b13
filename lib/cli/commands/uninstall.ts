import { planAndApply } from "../../install/apply.ts";
import { formatPlan } from "../../install/report.ts";
import { scopeFor } from "../../install/scope.ts";
import { planUninstall, type UninstallOptions } from "../../install/uninstall.ts";

export interface Flags extends UninstallOptions {
  project?: boolean;
  dryRun?: boolean;
}

export async function run({ project, dryRun = false, ...options }: Flags): Promise<number> {
  const scope = scopeFor(project);
  const plan = await planAndApply(scope, () => planUninstall(scope, options), dryRun);
  process.stdout.write(formatPlan(plan, dryRun));
  return plan.skipped.length > 0 ? 1 : 0;
}
