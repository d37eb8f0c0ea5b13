import { version } from "../../base/package.ts";
import type { Finding, Report } from "../finding.ts";
import { rules as builtInRules } from "../rules/index.generated.ts";

const LEVELS = { error: "error", warning: "warning", info: "note", off: "none" } as const;

/** SARIF 2.1.0, for code scanning. */
export function formatSarif({ findings, customRules = [] }: Report): string {
  const rules = [...builtInRules, ...customRules];
  const driver = {
    name: "CrewLoop",
    version,
    rules: rules.map(({ id, summary, reason, severity }) => ({
      id,
      shortDescription: { text: summary },
      fullDescription: { text: reason },
      help: { text: reason },
      defaultConfiguration: { level: LEVELS[severity] },
    })),
  };
  const log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver },
        columnKind: "utf16CodeUnits",
        results: findings.map((finding) => toResult(finding, rules)),
      },
    ],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function toResult(finding: Finding, rules: readonly { id: string }[]): object {
  const { rule, severity, file, line, column, endLine, endColumn, message, help, steps = [] } = finding;
  // SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
  const text = [message, ...steps, help].join("\n").replace(/[{}]/g, "$&$&").replace(/[[\]]/g, "\\$&");
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: LEVELS[severity],
    message: { text },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/") },
          region: { startLine: line, startColumn: column, endLine, endColumn },
        },
      },
    ],
  };
}
