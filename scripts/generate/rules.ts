import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { slug } from "github-slugger";
import { type FileTree, writeTree } from "../../lib/base/file-tree.ts";
import { code, count, printable, truncate } from "../../lib/base/words.ts";
import { markdownTable } from "../../lib/crew/wording.ts";
import { redact } from "../../lib/secrets/credentials.ts";
import { kitchen } from "../../lib/validate/crew-example.ts";
import type { Example, Rule } from "../../lib/validate/rule.ts";
import { rules } from "../../lib/validate/rules/index.generated.ts";
import { validate } from "../../lib/validate/validate.ts";
import { fenced } from "./markdown.ts";

const [MAX_FILES, MAX_LINES, MAX_WIDTH] = [3, 14, 110];
const LANGUAGES: Record<string, string> = { ".md": "markdown", ".yaml": "yaml" };
const KITCHEN = kitchen();

export function rulesPage(): string[] {
  const groupOf = ({ id }: Rule): string => id.split("/")[0] ?? "";
  return [
    "Only an `error` fails a run. [The config file](../validate.md) changes any severity. Every example here is also a test, and the findings shown are what the rule really prints.",
    markdownTable(
      ["Rule", "Severity", "Reported when"],
      rules.map((rule) => [`[${code(rule.id)}](#${slug(rule.id)})`, describeSeverity(rule), rule.summary]),
    ),
    ...[...new Set(rules.map(groupOf))].flatMap((group) => [
      `## ${group}`,
      ...(group === "flow" ? kitchenIntro() : []),
      ...rules.filter((rule) => groupOf(rule) === group).flatMap(describeRule),
    ]),
  ];
}

function describeSeverity({ severity, strictSeverity }: Rule): string {
  return strictSeverity ? `${severity}; ${strictSeverity} under \`--strict\`` : severity;
}

function kitchenIntro(): string[] {
  const files = Object.entries(KITCHEN).filter(([path]) => path.endsWith(".yaml"));
  return [
    "Each example changes this small, valid crew, and shows only the files that differ.",
    ...files.map(showFile),
  ];
}

function describeRule(rule: Rule): string[] {
  const examples = rule.examples();
  const repairs = examples.some(({ fixed }) => fixed) ? " `--fix` fixes it where no text can be lost." : "";
  return [
    `### ${rule.id}`,
    `${rule.summary} Severity: ${describeSeverity(rule)}.${repairs}`,
    rule.reason,
    ...examples.flatMap((example) => describeExample(rule, example)),
  ];
}

function describeExample(rule: Rule, example: Example): string[] {
  const { title, files, findings, strict, agents = [] } = example;
  const isCrew = "references/crew.yaml" in files;
  const isNews = ([path, content]: [string, unknown]): boolean =>
    findings.some((place) => place.startsWith(`${path}:`)) ||
    (content !== KITCHEN[path] && !(isCrew && path.endsWith("SKILL.md")));
  const shown = Object.entries(files).filter(isNews);
  if (shown.length === 0) return [];
  const flags = [...(strict ? ["--strict"] : []), ...agents.map((id) => `--agent ${id}`)].join(" ");
  return [
    `**${findings.length > 0 ? "Reported" : "Accepted"}: ${title}**${flags && `, with ${code(flags)}`}`,
    ...shown.slice(0, MAX_FILES).map(showFile),
    shown.length > MAX_FILES ? `… and ${count(shown.length - MAX_FILES, "more file")}.` : "",
    findings.length > 0 ? fenced(printFindings(rule, example)) : "",
  ];
}

function showFile([path, content]: [string, FileTree[string]]): string {
  if (content instanceof Uint8Array) return `${code(path)} is saved in that encoding.`;
  if (typeof content !== "string") return `${code(path)} is a symlink to ${code(content.symlink)}.`;
  if (content === "") return `${code(path)} exists.`;
  const lines = redact(content)
    .trimEnd()
    .split("\n")
    .map((line) => truncate(printable(line), MAX_WIDTH));
  const text = lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES - 4), "…"] : lines;
  return fenced(text.join("\n"), `${LANGUAGES[extname(path)] ?? "text"} title="${path}"`);
}

function printFindings({ id }: Rule, { files, strict, agents }: Example): string {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "crewloop-docs-")));
  try {
    writeTree(cwd, files);
    return validate(".", { cwd, strict, agents, config: false })
      .findings.filter(({ rule }) => rule === id)
      .flatMap(({ file, line, message, steps = [], help }) => [
        `${file}:${line}  ${message}`,
        ...steps.map((step) => `  ${step}`),
        `help: ${help}`,
      ])
      .map(printable)
      .join("\n");
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
