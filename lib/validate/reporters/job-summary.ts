import { count, printable } from "../../base/words.ts";
import type { Finding, Report } from "../finding.ts";
import { summarise } from "./summary.ts";

/** GitHub drops a step's summary that is over 1 MiB. */
const MAX_BYTES = 900_000;
const ORDER = ["error", "warning", "info"];

const escapeHtml = (text: string): string =>
  printable(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const withCode = (text: string): string => escapeHtml(text).replace(/`([^`]+)`/g, "<code>$1</code>");

/** Every finding, errors first, since GitHub shows only ten annotations of a level. In a block of HTML, no text is read as Markdown. */
export function formatJobSummary(report: Report): string {
  let bytes = 0;
  const rows = report.findings
    .toSorted((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity))
    .map(toRow)
    .filter((row) => {
      bytes += Buffer.byteLength(row) + 1;
      return bytes <= MAX_BYTES;
    });
  const leftOut = report.findings.length - rows.length;
  const notes = summarise(report);
  if (leftOut > 0) notes.push(`The job's log has ${count(leftOut, "more finding")}.`);
  const header = "<tr><th>Severity</th><th>Place and rule</th><th>Finding</th></tr>";
  const table = rows.length > 0 ? ["<table>", header, ...rows, "</table>"] : [];
  return `${["<h2>CrewLoop</h2>", ...notes.map((note) => `<p>${withCode(note)}</p>`), ...table].join("\n")}\n\n`;
}

function toRow({ severity, file, line, rule, message, steps = [], help }: Finding): string {
  const place = [`${file}:${line}`, rule].map((text) => `<code>${escapeHtml(text)}</code>`).join("<br>");
  return `<tr><td>${severity}</td><td>${place}</td><td>${[message, ...steps, help].map(withCode).join("<br>")}</td></tr>`;
}
