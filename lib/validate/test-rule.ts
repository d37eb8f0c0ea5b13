import { deepStrictEqual, ok } from "node:assert";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeTree } from "../base/file-tree.ts";
import type { Example, Rule } from "./rule.ts";
import { rules } from "./rules/index.generated.ts";
import { validate } from "./validate.ts";

/** Runs a rule's examples on real files, as written and with CRLF. Throws an `AssertionError` for the first that fails. */
export function testRule(rule: Rule): void {
  const examples = rule.examples();
  const outcomes = new Set(examples.map(({ findings }) => findings.length > 0));
  ok(outcomes.size === 2, `${rule.id} needs an example with findings, and one with none.`);
  for (const example of examples) {
    const { title, files, fixed = {} } = example;
    testExample(rule, example);
    testExample(rule, { ...example, title: `${title}, with CRLF`, files: crlf(files), fixed: crlf(fixed) });
  }
}

function crlf<Content>(files: Record<string, Content>): Record<string, Content | string> {
  const convert = (content: Content): Content | string =>
    typeof content === "string" ? content.replace(/\r?\n/g, "\r\n") : content;
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, convert(content)]));
}

function testExample(rule: Rule, example: Example): void {
  const { title, files, findings, alsoFinds, fixed = {}, strict, agents } = example;
  const expectSame = (what: string, actual: unknown, expected: unknown): void => {
    const values = `expected ${JSON.stringify(expected)}, but got ${JSON.stringify(actual)}`;
    deepStrictEqual(actual, expected, `${rule.id}, example "${title}", ${what}: ${values}.`);
  };
  const isCustom = !rules.includes(rule);
  // A rule that a later release adds must not break the tests of a custom one.
  const off = isCustom && !alsoFinds ? rules.map(({ id }) => [id, "off"]) : [];
  const on = rule.severity === "off" && !rule.strictSeverity ? [[rule.id, "warning"]] : [];
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "crewloop-example-")));
  const plugins = isCustom ? [rule] : [];
  const options = { cwd, strict, agents, plugins, rules: Object.fromEntries([...off, ...on]) };
  const fix = (): Record<string, string> => {
    const paths = validate(".", { ...options, fix: true }).fixed ?? [];
    return Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path), "utf8")]));
  };
  try {
    writeTree(cwd, files);
    const found = validate(".", options).findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`);
    const expected = [...findings.map((place) => `${rule.id} ${place}`), ...(alsoFinds ?? [])];
    expectSame("findings", found.sort(), expected.sort());
    expectSame("fixed files", fix(), fixed);
    expectSame("files that a second fix changes", fix(), {});
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
