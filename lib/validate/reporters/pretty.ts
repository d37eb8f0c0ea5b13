import { resolve } from "node:path";
import picocolors from "picocolors";
import { readSource, SourceFile } from "../../base/source-file.ts";
import { count, printable } from "../../base/words.ts";
import { redact } from "../../secrets/credentials.ts";
import type { Finding, Report } from "../finding.ts";
import { summarise } from "./summary.ts";

// picocolors alone would also colour redirected output in CI and on Windows.
const colors = picocolors.createColors(
  picocolors.isColorSupported && Boolean(process.env.FORCE_COLOR || process.stdout.isTTY),
);
const PAINT = { error: colors.red, warning: colors.yellow, info: colors.blue };
/** How much of a long source line is shown, and how much of that may come before the finding. */
const [EXCERPT_WIDTH, EXCERPT_LEAD] = [110, 70];
/** Notes break nothing, so they must not bury what does. */
const NOTES_PER_RULE = 3;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

export function formatPretty(report: Report, cwd: string): string {
  let source: SourceFile | undefined;
  const notesByRule = new Map<string, number>();
  const shown = report.findings.filter(({ rule, severity }) => {
    if (severity !== "info") return true;
    notesByRule.set(rule, (notesByRule.get(rule) ?? 0) + 1);
    return (notesByRule.get(rule) ?? 0) <= NOTES_PER_RULE;
  });
  const blocks = shown.map((finding) => {
    const path = resolve(cwd, finding.file);
    if (source?.path !== path) source = new SourceFile(path, redact(readSource(path).text));
    return formatFinding(finding, source);
  });
  const [headline = "", ...notes] = summarise(report).map(printable);
  const hidden = report.findings.length - shown.length;
  if (hidden > 0) notes.push(`--format json lists the ${count(hidden, "other note")} of the same kinds.`);
  return `${[...blocks, [colors.bold(headline), ...notes].join("\n")].join("\n\n")}\n`;
}

function formatFinding(finding: Finding, source: SourceFile): string {
  const { rule, severity, file, line, column, message, help, steps = [] } = finding;
  return [
    `${colors.bold(printable(`${file}:${line}:${column}`))}  ${PAINT[severity](severity)}  ${colors.dim(rule)}`,
    `  ${printable(message)}`,
    ...excerpt(finding, source),
    ...steps.map((step, index) => `  ${colors.dim(`${String(index + 1).padStart(4)}.`)} ${printable(step)}`),
    `  ${colors.green("help:")} ${printable(help)}`,
  ].join("\n");
}

/** The source line, with the finding underlined. */
function excerpt({ severity, line, column, endLine, endColumn }: Finding, source: SourceFile): string[] {
  const isWholeFile = line === 1 && endLine === 1 && endColumn === 1;
  // In another encoding, a credential would not be recognised and masked.
  if (isWholeFile || source.text === "" || source.text.includes("\0")) return [];
  const text = source.line(line).replaceAll("\t", " ");
  const from = Math.max(0, column - 1 - EXCERPT_LEAD);
  const to = from + EXCERPT_WIDTH;
  const before = (from > 0 ? "…" : "") + printable(text.slice(from, column - 1));
  const marked = printable(text.slice(column - 1, Math.min(to, endLine === line ? endColumn - 1 : to)));
  const shown = before + printable(text.slice(column - 1, to)) + (to < text.length ? "…" : "");
  const gutter = String(line).padStart(5);
  return [
    `${colors.dim(`${gutter} │`)} ${shown}`,
    `${colors.dim(`${" ".repeat(gutter.length)} │`)} ${" ".repeat(width(before))}${PAINT[severity]("^".repeat(width(marked) || 1))}`,
  ];
}

function width(text: string): number {
  return text.replace(WIDE, "  ").length;
}
