import { count, list } from "../../base/words.ts";
import type { Report, Severity } from "../finding.ts";

/** The closing lines of a report that people read. */
export function summarise(report: Report): string[] {
  const { skills, plugins, marketplaces, findings, baselined, fixed, unwritable = [] } = report;
  const tally = (severity: Severity, noun: string): string[] => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? [count(amount, noun)] : [];
  };
  const tallies = [...tally("error", "error"), ...tally("warning", "warning"), ...tally("info", "note")];
  const checked = [
    ...(skills > 0 || !(plugins || marketplaces) ? [count(skills, "skill")] : []),
    ...(plugins ? [count(plugins, "plugin")] : []),
    ...(marketplaces ? [count(marketplaces, "marketplace")] : []),
  ];
  const lines = [`${list(checked)} checked: ${tallies.join(", ") || "no findings"}.`];
  const fixable = findings.filter((finding) => finding.fixable).length;
  if (fixed?.length) lines.push(`Repaired ${count(fixed.length, "file")}: ${fixed.join(", ")}.`);
  for (const { file, code } of unwritable)
    lines.push(`Could not write ${file} (${code}). Check that it and its folder are writable.`);
  if (fixable > 0) lines.push(`--fix repairs ${count(fixable, "finding")}.`);
  if (baselined) lines.push(`The baseline hides ${count(baselined, "finding")}; --no-baseline shows them.`);
  const { preexisting, missingPaths, unloadedRules } = report;
  if (preexisting) lines.push(`--changed hides ${count(preexisting, "finding")} from before the change.`);
  if (missingPaths)
    lines.push(`Skipped ${count(missingPaths.length, "missing path")}: ${missingPaths.join(", ")}.`);
  if (unloadedRules)
    lines.push(`Not run, since no --plugin defines what the config file names: ${unloadedRules.join(", ")}.`);
  return lines;
}
