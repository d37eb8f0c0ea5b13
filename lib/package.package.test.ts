import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { writeTree } from "./base/file-tree.ts";
import { packageRoot } from "./base/package.ts";
import { tempTree } from "./testing/cli.ts";
import { installInto, runAsUser } from "./testing/package.ts";

const { tarball, project, scratch } = inject("packed");

// The broken link can only be found by parsing the Markdown.
const COLLECTION = {
  "skills/sort/SKILL.md": "---\nname: sort\ndescription: Use when: a shelf is untidy\n---\n",
  "skills/count/SKILL.md": "---\nname: count\ndescription: Counts stock.\n---\n\nSee [the list](list.md).\n",
};

const CONSUMER = `
import { CrewLoopError, type Finding, loadCollection, type Report, validate, validateText } from "crewloop";
import { type Context, defineRule, pack, type Page, type Problem, type RuleId, testRule } from "crewloop";
import { loadCrew, movesFrom, type Run, step } from "crewloop";
import schema from "crewloop/schemas/frontmatter.json" with { type: "json" };

const report: Report = validate("skills");
const names: string[] = loadCollection("skills").skills.map((skill) => skill.name);
const fromText: Finding[] = validateText("No frontmatter.");
// @ts-expect-error: a severity is one of three words, so the types have not decayed to any.
const severity: "fatal" | undefined = fromText[0]?.severity;
let isExplained = false;
try {
  validate("absent");
} catch (error) {
  isExplained = error instanceof CrewLoopError;
}
const known: RuleId = "link/missing-file";
// @ts-expect-error: the ids are a union.
const misspelled: RuleId = "link/mising-file";
const rule = defineRule({
  id: "team/no-list",
  severity: "info",
  summary: "A page mentions a list.",
  reason: "We use tables.",
  page: ({ document }: Page, _: Context): Problem[] =>
    document.body.includes("list") ? [{ message: "It mentions a list.", help: "Use a table." }] : [],
  examples: () => [
    { title: "A list", files: { "a/SKILL.md": "A list." }, findings: ["a/SKILL.md:1"] },
    { title: "A table", files: { "a/SKILL.md": "A table." }, findings: [] },
  ],
});
testRule(rule);
const custom = validate("skills/count", { plugins: [rule], rules: { [known]: "off" } }).findings[0]?.rule;
const { packed, refused } = pack("skills");
const packing = [packed, refused].map((skills) => skills.map(({ name }) => name));
const crew = loadCrew("../node_modules/crewloop");
const runs: Run[] = movesFrom(crew).map((move) => step(crew, undefined, move).run);
const role = runs[0]?.role;
const rules = report.findings.map(({ rule }) => rule);
console.log(JSON.stringify({ rules, names, severity, isExplained, custom, packing, role, title: schema.title }));
`;

const CREWLOOP = ["npx", "--no", "--", "crewloop"];

function expectToValidate(cwd) {
  const args = ["validate", tempTree(COLLECTION), "--format", "json"];
  expect(JSON.parse(runAsUser(cwd, [...CREWLOOP, ...args], 1))).toMatchObject({
    skills: 2,
    findings: [
      { rule: "link/missing-file", line: 6 },
      { rule: "frontmatter/syntax", line: 3 },
    ],
  });
}

function expectLibraryToWork(installedIn) {
  const folder = join(installedIn, "consumer");
  const compilerOptions = { strict: true, skipLibCheck: false, module: "nodenext", types: [] };
  writeTree(folder, {
    ...COLLECTION,
    "main.ts": CONSUMER,
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }),
  });
  runAsUser(folder, [process.execPath, join(packageRoot, "node_modules/typescript/bin/tsc")]);
  expect(JSON.parse(runAsUser(folder, [process.execPath, "main.js"]))).toEqual({
    rules: ["link/missing-file", "frontmatter/syntax"],
    names: ["count", "sort"],
    severity: "error",
    isExplained: true,
    custom: "team/no-list",
    packing: [["count"], ["sort"]],
    role: "crewloop-hub",
    title: "SkillFields",
  });
}

describe("installed from its tarball", () => {
  test("the command validates a collection", () => {
    expectToValidate(project);
  });

  test("a strict TypeScript consumer compiles against the library, and runs", () => {
    expectLibraryToWork(project);
  });

  test("every schema resolves as crewloop/schemas/NAME.json", () => {
    const require = createRequire(join(project, "package.json"));
    const sources = readdirSync(import.meta.dirname, { recursive: true }).filter(
      (path) => path.endsWith(".schema.json") && !path.includes("fixtures"),
    );
    expect(sources.length).toBeGreaterThan(2);
    for (const path of sources) {
      expect(require(`crewloop/schemas/${basename(path, ".schema.json")}.json`)).toEqual(
        require(join(import.meta.dirname, path)),
      );
    }
  });

  test("it takes under 35 MB with its dependencies", () => {
    const modules = join(project, "node_modules");
    const sizes = readdirSync(modules, { recursive: true }).map(
      (path) => lstatSync(join(modules, path)).size,
    );
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(35e6);
  });

  test("no package in it has an install script", () => {
    const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
    expect(Object.keys(packages)).toContain("node_modules/crewloop");
    expect(Object.keys(packages).filter((path) => packages[path].hasInstallScript)).toEqual([]);
  });
});

describe("installed with --omit=optional", () => {
  const folder = join(scratch, "without-optional");
  beforeAll(() => {
    installInto(folder, "--omit=optional", tarball);
    expect(existsSync(join(project, "node_modules/satteri"))).toBe(true);
    expect(existsSync(join(folder, "node_modules/satteri"))).toBe(false);
  });

  test("the command validates a collection", () => {
    expectToValidate(folder);
  });

  test("pack writes the same files as with satteri", () => {
    const pack = (cwd) => {
      const out = join(tempTree(), "out");
      runAsUser(cwd, [...CREWLOOP, "pack", join(packageRoot, "skills"), "--out", out]);
      const files = readdirSync(out, { recursive: true }).filter((path) =>
        lstatSync(join(out, path)).isFile(),
      );
      return Object.fromEntries(files.map((path) => [path, readFileSync(join(out, path), "latin1")]));
    };
    const files = pack(folder);
    expect(Object.keys(files)).toContainEqual(expect.stringMatching(/reviewer.SKILL\.md$/));
    expect(files).toEqual(pack(project));
  });

  test("the library validates a collection", () => {
    expectLibraryToWork(folder);
  });
});
