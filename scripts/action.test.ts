// Runs the steps of action.yml as GitHub's runner does.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseFragment } from "parse5";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packageRoot } from "../lib/base/package.ts";
import { markdown } from "../lib/skill/markdown.ts";
import { tempTree } from "../lib/testing/cli.ts";
import { skillText } from "../lib/validate/example.ts";
import { formatJobSummary } from "../lib/validate/reporters/job-summary.ts";

const action = parse(readFileSync(join(packageRoot, "action.yml"), "utf8"));

function runAction(cwd, inputs = {}) {
  const summary = join(tempTree({ "summary.md": "" }), "summary.md");
  const fill = (text) =>
    text.replace(/\$\{\{ (\w+)\.(\S+) \}\}/g, (_, scope, name) =>
      scope === "inputs" ? (inputs[name] ?? action.inputs[name].default ?? "") : packageRoot,
    );
  const results = action.runs.steps.map((step) => {
    const env = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, text]) => [name, fill(text)]));
    return spawnSync("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", fill(step.run)], {
      cwd: fill(step["working-directory"] ?? cwd),
      env: { PATH: process.env.PATH, GITHUB_ACTION_PATH: packageRoot, GITHUB_STEP_SUMMARY: summary, ...env },
      encoding: "utf8",
    });
  });
  const { status, stdout, stderr } = results.find(({ status }) => status !== 0) ?? results.at(-1);
  return { status, output: stdout + stderr, summary: readFileSync(summary, "utf8") };
}

test("with no inputs it annotates, fails, and lists every finding in the summary", () => {
  const links = Array.from({ length: 12 }, (_, index) => `Read [this](gone-${index}.md).`).join("\n");
  const { status, output, summary } = runAction(tempTree({ "a/SKILL.md": skillText("a", links) }));
  expect(status).toBe(1);
  expect(output).toContain("::error file=a/SKILL.md,line=6,");
  expect(summary.match(/link\/missing-file/g)).toHaveLength(12);
  expect(summary).toContain("1 skill checked: 12 errors.");
});

test("inputs become arguments, and are never run", () => {
  const folder = "--my $(touch ran) `touch ran` *";
  const cwd = tempTree({
    [`${folder}/a/SKILL.md`]: `\uFEFF${skillText("a")}`,
    "b/SKILL.md": skillText("b"),
    "broken/SKILL.md": "No frontmatter.\n",
  });
  const inputs = { paths: `${folder}\r\n\n  b\n`, agents: "claude, codex,gemini", strict: "true" };
  expect(runAction(cwd, inputs)).toMatchObject({ status: 0, output: expect.stringContaining("2 skills") });
  expect(runAction(cwd, { paths: folder, "max-warnings": "0" }).status).toBe(1);
  for (const name of ["strict", "max-warnings", "changed", "config", "plugins", "agents"])
    expect(runAction(cwd, { [name]: '"; touch ran; "' }).status, name).toBe(2);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

const finding = { rule: "a/b", severity: "warning", file: "a", line: 1, message: "A", help: "B" };

test("a skill's text stays text in the summary", () => {
  const text = "</td><img src=x>\n\n# Title ![a](b) &amp; `<b>`";
  const summary = formatJobSummary({ skills: 1, findings: [{ ...finding, file: text, message: text }] });
  expect(markdown.parse(summary).children.map(({ type }) => type)).toEqual(["html"]);
  const tags = ({ tagName, childNodes = [] }) => [tagName ?? [], ...childNodes.map(tags)].flat();
  expect([...new Set(tags(parseFragment(summary)))].join(" ")).toBe("h2 p table tbody tr th td code br");
});

test("a summary stays under GitHub's limit, and keeps the errors", () => {
  const findings = [...Array(20_000).fill(finding), { ...finding, severity: "error" }];
  const summary = formatJobSummary({ skills: 1, findings });
  expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
  expect(summary).toMatch(/log has [\d,]+ more findings.*<td>error</s);
});
