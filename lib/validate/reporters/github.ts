import { printable } from "../../base/words.ts";
import type { Finding, Report } from "../finding.ts";
import { summarise } from "./summary.ts";

const COMMANDS = { error: "error", warning: "warning", info: "notice" } as const;

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function formatGithub(report: Report): string {
  return `${[...report.findings.map(annotation), ...summarise(report).map(printable)].join("\n")}\n`;
}

function annotation(finding: Finding): string {
  const { rule, severity, file, line, column, endLine, endColumn, message, help, steps = [] } = finding;
  // GitHub takes columns only for an annotation on one line.
  const range = endLine === line ? `col=${column},endColumn=${endColumn}` : `endLine=${endLine}`;
  const properties = `file=${escapeProperty(file)},line=${line},${range},title=${escapeProperty(rule)}`;
  return `::${COMMANDS[severity]} ${properties}::${escapeData([message, ...steps, help].map(printable).join("\n"))}`;
}
