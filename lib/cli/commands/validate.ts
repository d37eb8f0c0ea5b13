import { appendFileSync } from "node:fs";
import { count } from "../../base/words.ts";
import type { Report } from "../../validate/finding.ts";
import { type Format, formatReport } from "../../validate/reporters/format.ts";
import { formatJobSummary } from "../../validate/reporters/job-summary.ts";
import { type ValidateOptions, validate } from "../../validate/validate.ts";
import { loadPlugin } from "../load-plugin.ts";

export interface Flags
  extends Pick<ValidateOptions, "fix" | "strict" | "config" | "baseline" | "updateBaseline" | "changed"> {
  agent?: string[];
  plugin?: string[];
  maxWarnings?: number;
  format: Format;
  watch?: boolean;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  const plugins = flags.plugin?.flatMap(loadPlugin);
  const check = (): number => {
    const report = validate(paths, { ...flags, agents: flags.agent, plugins });
    process.stdout.write(formatReport(report, flags.format));
    const summaryFile = flags.format === "github" && process.env.GITHUB_STEP_SUMMARY;
    if (summaryFile) appendFileSync(summaryFile, formatJobSummary(report));
    return exitStatus(report, flags.maxWarnings);
  };
  if (!flags.watch) return check();
  const { watch } = await import("./validate-watch.ts");
  return watch(paths, check, flags.format === "pretty");
}

function exitStatus(
  { findings, unwritable }: Report,
  maxWarnings: number = Number.POSITIVE_INFINITY,
): number {
  const warnings = findings.filter(({ severity }) => severity === "warning").length;
  if (warnings > maxWarnings)
    console.error(`crewloop: found ${count(warnings, "warning")}, but --max-warnings allows ${maxWarnings}.`);
  return unwritable || warnings > maxWarnings || findings.some(({ severity }) => severity === "error")
    ? 1
    : 0;
}
