import { readFileSync } from "node:fs";
import { join } from "node:path";
import remarkFrontmatter from "remark-frontmatter";
import remarkGfm from "remark-gfm";
import maximumLineLength from "remark-lint-maximum-line-length";
import remarkParse from "remark-parse";
import recommended from "remark-preset-lint-recommended";
import { unified } from "unified";
import { VFile } from "vfile";
import { describe, expect, test } from "vitest";
import { packageRoot } from "../base/package.ts";
import { defineRule, formatReport, pack, testRule, validate, validateText } from "../index.ts";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText, withBody } from "./example.ts";

const noTodo = defineRule({
  id: "team/no-todo",
  severity: "error",
  summary: "A page has a TODO.",
  reason: "An agent may act on it.",
  *page({ document }) {
    for (const { index } of document.file.text.matchAll(/TODO/g)) {
      const span = { start: index, end: index + 4 };
      yield { span, message: "A TODO is left.", help: "Do it.", fix: { ...span, text: "Note" } };
    }
  },
  examples: () => [
    { title: "One", files: withBody("TODO"), findings: ["sort/SKILL.md:6"], fixed: withBody("Note") },
    { title: "None", files: withBody("[Gone](gone.md)"), findings: [] },
  ],
});
const plugins = [noTodo];
const found = (files, options = { plugins }) =>
  validate(".", { cwd: tempTree(files), ...options }).findings.map(
    ({ severity, rule, line }) => `${severity} ${rule} ${line}`,
  );

describe("a custom rule", () => {
  test("is tested by its examples, and a wrong example fails", () => {
    testRule(noTodo);
    const [failing, passing] = noTodo.examples();
    const withExamples =
      (...examples) =>
      () =>
        testRule({ ...noTodo, examples: () => examples });
    expect(withExamples(failing)).toThrow(/and one with none/);
    expect(withExamples({ ...failing, findings: ["sort/SKILL.md:7"] }, passing)).toThrow(/"One", findings/);
    expect(withExamples({ ...failing, fixed: {} }, passing)).toThrow(/fixed files/);
    expect(withExamples(failing, { ...passing, alsoFinds: [] })).toThrow(/link\/missing-file/);
  });

  test("obeys the config file and comments, which break nothing when it is not loaded", () => {
    const files = {
      ...withBody("<!-- crewloop-disable-next-line team/no-todo -->\nTODO\nTODO"),
      "crewloop.config.yaml": "rules:\n  team/no-todo: warning\n",
    };
    expect(found(files)).toEqual(["warning team/no-todo 8"]);
    const cwd = tempTree(files);
    expect(validate(cwd)).toEqual({ skills: 1, findings: [], unloadedRules: ["team/no-todo"] });
    expect(pack(cwd, { out: join(cwd, "out") }).packed).toMatchObject([
      { archive: join(cwd, "out/sort.skill") },
    ]);
    expect(() => found({ ...files, "crewloop.config.yaml": "rules: { lnk/missing-file: off }" })).toThrow(
      /no rule `lnk/,
    );
  });

  test("keeps its baseline entries through an update without it", () => {
    const cwd = tempTree(withBody("TODO"));
    validate(".", { cwd, plugins, updateBaseline: true });
    validate(".", { cwd, updateBaseline: true });
    expect(validate(".", { cwd, plugins })).toMatchObject({ findings: [], baselined: 1 });
    validate(".", { cwd, plugins, fix: true, updateBaseline: true });
    expect(JSON.parse(readFileSync(join(cwd, "crewloop.baseline.json"), "utf8")).files).toEqual({});
  });

  test("is described in SARIF", () => {
    const report = validate(tempTree(withBody("TODO")), { plugins });
    const [{ tool, results }] = JSON.parse(formatReport(report, "sarif")).runs;
    expect(tool.driver.rules[results[0].ruleIndex].shortDescription.text).toBe(noTodo.summary);
  });

  const problem = { message: "A", help: "B" };
  test.each([
    [{ page: () => null.length }, /`team\/no-todo` failed on SKILL\.md: TypeError/],
    [{ page: async () => null.length }, /must be synchronous/],
    [{ page: () => problem }, /must yield/],
    [{ page: () => ["A"] }, /needs a `message`/],
    [{ page: () => [{ ...problem, fix: { start: 5, end: 1, text: "" } }] }, /in that order/],
    [{ page: () => [{ ...problem, reportAs: { id: "a/b", severity: "warn" } }] }, /`reportAs` needs/],
    [{ collection: () => [problem] }, /needs a `file`/],
    [{ page: undefined, pages() {} }, /a check named/],
    [{ severity: "warn" }, /a severity of/],
    [{ id: "no-todo" }, /`group\/name`/],
    [{ id: "link/todo" }, /a group that/],
    [{ id: undefined }, /must be a rule/],
  ])("gets a clear error for %o", (change, message) => {
    expect(() => validateText(skillText("a"), { plugins: [{ ...noTodo, ...change }] })).toThrow(
      expect.objectContaining({ name: "CrewLoopError", message: expect.stringMatching(message) }),
    );
  });
});

test.each([
  [{ "link/mising-file": "off" }, /no rule `link\/mising-file`/],
  [{ "team/no-todo": "off" }, /no rule `team/],
  [{ "link/missing-file": "warn" }, /cannot be `warn`/],
])("the `rules` option is checked: %j", (rules, message) => {
  expect(() => found(withBody("Fine."), { rules })).toThrow(message);
  expect(() => validateText("", { rules })).toThrow(message);
});

describe("remark-lint", () => {
  const body = `1) See https://example.com and [gone][].\n\n${"word ".repeat(20)}end.\n\nDone.`;
  const presets = [recommended, [maximumLineLength, ["error", 60]]];

  test.each([
    ["LF", skillText("sort", body)],
    ["CRLF and a BOM", `\uFEFF${skillText("sort", body).replaceAll("\n", "\r\n")}`],
  ])("gives the messages and places that remark gives, with %s", (_, text) => {
    const remark = unified().use([remarkParse, remarkGfm, remarkFrontmatter, ...presets]);
    const file = new VFile(text.replace("\uFEFF", ""));
    remark.runSync(remark.parse(file), file);
    const expected = file.messages.map(
      ({ ruleId, line, column, fatal }) => `${ruleId} ${line}:${column} ${fatal}`,
    );
    const ours = validateText(text, { plugins: presets })
      .filter(({ rule }) => rule.startsWith("remark-lint/"))
      .map(
        ({ rule, line, column, severity }) => `${rule.slice(12)} ${line}:${column} ${severity === "error"}`,
      );
    expect(expected).toHaveLength(4);
    expect(ours.sort()).toEqual(expected.sort());
  });

  test("obeys severities and comments", () => {
    const files = withBody(
      "<!-- crewloop-disable-file remark-lint/no-literal-urls -->\n\n1) https://example.com",
    );
    const rules = { "remark-lint/ordered-list-marker-style": "info" };
    expect(found(files, { plugins: [recommended], rules })).toEqual([
      "info remark-lint/ordered-list-marker-style 8",
    ]);
  });

  test.each([
    [() => async () => {}, /only synchronous/],
    [() => () => null.length, /remark plugin failed on SKILL\.md: TypeError/],
    [[maximumLineLength, [7]], /Incorrect severity/],
  ])("a plugin that cannot run gets a clear error", (plugin, message) => {
    expect(() => validateText(skillText("a"), { plugins: [plugin] })).toThrow(
      expect.objectContaining({ name: "CrewLoopError", message: expect.stringMatching(message) }),
    );
  });
});

describe("--plugin", () => {
  const RULE = `{ id: "team/x", severity: "warning", skill: () => [{ message: "Found.", help: "Fix." }] }`;
  const run = (files, ...args) =>
    runCli(["validate", ...args], { cwd: tempTree({ ...withBody("1) A"), ...files }) });

  test.each([
    ["a,b.mjs", `export default [${RULE}];`],
    ["named.mjs", `export const rule = ${RULE}; export const helper = () => {};`],
    ["old.cjs", `module.exports = ${RULE};`],
  ])("loads %s", (name, text) => {
    expect(run({ [name]: text }, "--plugin", name)).toMatchObject({
      status: 0,
      stderr: "",
      stdout: expect.stringContaining("warning  team/x"),
    });
  });

  test("loads a package's folder, and --max-warnings counts its warnings", () => {
    const args = [
      "--plugin",
      join(packageRoot, "node_modules/remark-preset-lint-recommended"),
      "--max-warnings",
    ];
    expect(run({}, ...args, "1").status).toBe(0);
    expect(run({}, ...args, "0")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/found 1 warning/),
    });
    expect(run({}, ...args, "1.5").status).toBe(2);
  });

  test.each([
    [{}, /does not exist/],
    [{ "p.mjs": "export const a = ;" }, /Cannot load the plugin p\.mjs: SyntaxError/],
    [{ "p.mjs": 'import "crewloop";' }, /not installed in its project.*plain object/s],
    [{ "p.mjs": "export const a = 1;" }, /exports no rule/],
  ])("explains a module that it cannot use: %j", (files, message) => {
    expect(run(files, "--plugin", "p.mjs")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  });

  test("cannot be given by the config file", () => {
    const files = { "p.mjs": 'console.log("ran");', "crewloop.config.yaml": "plugins: [./p.mjs]\n" };
    expect(run(files)).toMatchObject({ status: 2, stdout: "" });
  });
});
