import { type Format, formatReport } from "../../validate/reporters/format.ts";
import { type ValidateOptions, validate } from "../../validate/validate.ts";
import { print } from "../print.ts";

export interface Flags
  extends Pick<ValidateOptions, "fix" | "strict" | "config" | "baseline" | "updateBaseline"> {
  agent?: string[];
  format: Format;
  watch?: boolean;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  // Taking the heap apart is wasted on a process that is about to end.
  process.once("beforeExit", () => process.exit());
  const check = (): number => {
    const report = validate(paths, { ...flags, agents: flags.agent, onFound: spareMemory });
    const output = formatReport(report, flags.format);
    // Reports that follow one another must queue in the stream.
    if (flags.watch) process.stdout.write(output);
    else print(output);
    return report.unwritable || report.findings.some(({ severity }) => severity === "error") ? 1 : 0;
  };
  if (!flags.watch) return check();
  const { watch } = await import("./validate-watch.ts");
  return watch(paths, check, flags.format === "pretty");
}

/** Seeing the skills' text survive, V8 would grow its space for new objects by 30 MB, to no gain in speed. */
function spareMemory(skills: number): void {
  // A small run gains less than loading the module costs.
  if (skills > 100) process.getBuiltinModule("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
}
