import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadCollection } from "../skill/collection.ts";
import { tempTree } from "../testing/cli.ts";
import { validate } from "./validate.ts";

const cases = join(import.meta.dirname, "fixtures/cases");

function copyCases() {
  const root = tempTree();
  cpSync(cases, root, { recursive: true });
  return root;
}

const check = (name, options) => validate(name, { cwd: copyCases(), ...options });
const brief = ({ findings }) => findings.map(({ severity, rule, line }) => `${severity} ${rule}:${line}`);

test.each([
  ["unquoted-colon", "error frontmatter/syntax:3", /`: `.*Kimi Code, Pi, Copilot CLI and Amp drop the skill/],
  ["hash-cuts-description", "warning frontmatter/cut-by-comment:3", /only "Posts the list to the"/],
  ["utf8-bom", "warning portability/bom:1", /Codex drops the skill/],
  ["comment-before-frontmatter", "error frontmatter/misplaced:1", /was found on line 2, but must come first/],
  ["duplicate-key", "error frontmatter/duplicate-key:5", /line 4/],
  ["script-frontmatter", "error frontmatter/not-yaml:1", /must be YAML/],
  ["description-1025", "error spec/length:3", /1025 characters.*1024/],
  ["listing-budget", "warning collection/listing-budget:3", /9 skills.*8,550.*8,000.*Claude Code/],
  ["angle-brackets", "warning portability/angle-brackets:3", /upload refuses/],
  ["lowercase-filename", "error file/name:1", /must be named `SKILL.md`/],
  ["link-outside-skill", "warning link/outside-skill:8", /aisles\.md/],
])("%s", (name, finding, message) => {
  const report = check(name);
  expect(brief(report)).toEqual([finding]);
  expect(report.findings[0].message).toMatch(message);
});

test.each([
  "crlf-line-ends",
  "folded-description",
  "multibyte-under-limit",
  "host-extension-fields",
  "link-in-code-fence",
  "md-less-than",
  "md-tag-like-text",
  "md-autolink",
])("%s has no finding", (name) => {
  expect(check(name)).toEqual({ skills: 1, findings: [] });
});

test("md-relative-links is valid, and only its link to a sibling is remarked on", () => {
  expect(brief(check("md-relative-links"))).toEqual(["warning link/outside-skill:8"]);
});

test("--strict refuses the agents' own keys", () => {
  expect(brief(check("host-extension-fields", { strict: true }))).toEqual([
    "error spec/extra-key:4",
    "error spec/extra-key:5",
  ]);
});

test.each([
  ["utf8-bom", "Sorts a shopping list by aisle. Use when the user pastes a list of groceries."],
  ["crlf-line-ends", "Sorts a shopping list by aisle. Use when the user pastes a list of groceries."],
  ["folded-description", "Sorts a shopping list by aisle. Use when: the user pastes groceries."],
  ["unquoted-colon", "Sorts a list in two passes: aisle, then price."],
])("%s is read as meant", (name, description) => {
  expect(loadCollection(join(cases, name)).skills[0].frontmatter.fields).toEqual({ name, description });
});

test("script frontmatter is never evaluated", () => {
  expect(loadCollection(join(cases, "script-frontmatter")).skills[0].fields).toEqual({});
});

test.each([
  ["unquoted-colon", (text) => text.replace(/description: (.*)/, 'description: "$1"')],
  ["utf8-bom", (text) => text.slice(1)],
  ["crlf-line-ends", (text) => text],
])("--fix on %s changes only what it must", (name, repair) => {
  const cwd = copyCases();
  const read = () => readFileSync(join(cwd, name, "SKILL.md"), "utf8");
  const before = read();
  expect(brief(validate(name, { cwd, fix: true }))).toEqual([]);
  expect(read()).toBe(repair(before));
});
