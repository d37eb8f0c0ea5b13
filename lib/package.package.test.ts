import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, inject, test } from "vitest";
import { writeTree } from "./base/file-tree.ts";
import { packageRoot } from "./base/package.ts";
import { tempTree } from "./testing/cli.ts";
import { installInto, runAsUser } from "./testing/package.ts";

const { tarball, project } = inject("packed");

// The broken link can only be found by the native Markdown parser, which is installed and not bundled.
const COLLECTION = {
  "skills/sort/SKILL.md": "---\nname: sort\ndescription: Use when: a shelf is untidy\n---\n",
  "skills/count/SKILL.md": "---\nname: count\ndescription: Counts stock.\n---\n\nSee [the list](list.md).\n",
};

const CONSUMER = `
import { CrewLoopError, type Finding, loadCollection, type Report, validate, validateText } from "crewloop";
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
const rules = report.findings.map(({ rule }) => rule);
console.log(JSON.stringify({ rules, names, severity, isExplained, title: schema.title }));
`;

function expectToValidate(cwd, command) {
  const args = ["validate", tempTree(COLLECTION), "--format", "json"];
  expect(JSON.parse(runAsUser(cwd, [...command, ...args], 1))).toMatchObject({
    skills: 2,
    findings: [
      { rule: "link/missing-file", line: 6 },
      { rule: "frontmatter/syntax", line: 3 },
    ],
  });
}

/** Installs under a prefix of its own, and gives the command's path. */
function installGlobally(...args) {
  const prefix = tempTree();
  runAsUser(prefix, ["npm", "install", "--global", "--prefer-offline", "--prefix", prefix, ...args]);
  return join(prefix, process.platform === "win32" ? "crewloop.cmd" : "bin/crewloop");
}

describe("installed from its tarball", () => {
  test("the command validates a collection", () => {
    expectToValidate(project, ["npx", "--no", "--", "crewloop"]);
  });

  test("the command also works from a global install", () => {
    expectToValidate(tempTree(), [installGlobally(tarball)]);
  });

  test("a strict TypeScript consumer compiles against the library, and runs", () => {
    const folder = join(project, "consumer");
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
      title: "SkillFields",
    });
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

/** The URL of a repository of the files as they are now, committed or not. */
function snapshotUrl() {
  const repository = tempTree();
  const identity = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  const git = (...args) =>
    runAsUser(packageRoot, ["git", `--git-dir=${repository}`, "--work-tree=.", ...identity, ...args]);
  runAsUser(repository, ["git", "init", "--bare"]);
  git("add", "--all");
  git("commit", "--no-verify", "--message", "Snapshot");
  return `git+${pathToFileURL(repository)}`;
}

describe("installed from a git URL", () => {
  test("it builds itself, and the command validates a collection", () => {
    expectToValidate(installInto(tempTree(), snapshotUrl()), ["npx", "--no", "--", "crewloop"]);
  });

  test("a global install asks for --install-links, and works with it", () => {
    const url = snapshotUrl();
    expect(() => installGlobally(url)).toThrow("add --install-links");
    expectToValidate(tempTree(), [installGlobally("--install-links", url)]);
  });
});
