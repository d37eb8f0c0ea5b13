import { type Format, formatReport } from "../../validate/reporters/format.ts";
import { type ValidateOptions, validate } from "../../validate/validate.ts";

export interface Flags
  extends Pick<ValidateOptions, "fix" | "strict" | "config" | "baseline" | "updateBaseline"> {
  agent?: string[];
  format: Format;
  watch?: boolean;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  const check = (): number => {
    const report = validate(paths, { ...flags, agents: flags.agent });
    process.stdout.write(formatReport(report, flags.format));
    return report.unwritable || report.findings.some(({ severity }) => severity === "error") ? 1 : 0;
  };
  if (!flags.watch) return check();
  const { watch } = await import("./validate-watch.ts");
  return watch(paths, check, flags.format === "pretty");
}
