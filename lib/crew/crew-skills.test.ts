import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CONTEXT_BUDGET, contextCost, totalBytes } from "../../scripts/bench/context.ts";
import { packageRoot } from "../base/package.ts";
import { codePoints } from "../base/words.ts";
import { loadCollection } from "../skill/collection.ts";
import { tempTree } from "../testing/cli.ts";

const { skills } = loadCollection(join(packageRoot, "skills"));
const DESCRIPTION_LIMIT = 250;

test("a small change reads at most 24,000 bytes, with the listing of every skill", () => {
  const { required } = contextCost(packageRoot);
  expect(required.map(({ name }) => name)).toEqual([
    "crewloop-hub/SKILL.md",
    "architect/SKILL.md",
    "engineer/SKILL.md",
    "reviewer/SKILL.md",
    "shipper/SKILL.md",
    "Listing of 23 names and descriptions",
  ]);
  expect(totalBytes(required)).toBeLessThanOrEqual(CONTEXT_BUDGET);
});

test("a new link, or one that loses its condition, counts against the budget", () => {
  const root = tempTree();
  for (const folder of ["skills", "references"])
    cpSync(join(packageRoot, folder), join(root, folder), { recursive: true });
  const path = join(root, "skills/engineer/SKILL.md");
  writeFileSync(path, readFileSync(path, "utf8").replace("After two failed tries at one fault", "First"));
  appendFileSync(path, "\nRead [the conventions](../../references/conventions.md).\n");

  const { required } = contextCost(root);
  expect(required.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      "engineer/references/debugging.md",
      "engineer/bundled/references/conventions.md",
    ]),
  );
  expect(totalBytes(required)).toBeGreaterThan(CONTEXT_BUDGET);
});

test.each(skills)("$name is described in 250 characters, by purpose and then triggers", ({ description }) => {
  expect(codePoints(description)).toBeLessThanOrEqual(DESCRIPTION_LIMIT);
  expect(description).toMatch(/^[^.]+\. Use /);
});

test("the descriptions leave room for five more skills in a listing of 8,000 characters", () => {
  const total = codePoints(skills.map(({ description }) => description).join(""));
  expect(total + 5 * DESCRIPTION_LIMIT).toBeLessThanOrEqual(8000);
});

test("the architect's example spec is YAML, with keys that the conventions define", () => {
  const { body } = skills.find(({ name }) => name === "architect").document;
  const keys = Object.keys(parse(/```yaml\n(.*?)```/s.exec(body)[1]));
  expect(keys).toEqual(["version", "type", "request", "acceptance"]);
  const conventions = readFileSync(join(packageRoot, "references/conventions.md"), "utf8");
  for (const key of keys) expect(conventions).toContain(`| \`${key}\` |`);
});
