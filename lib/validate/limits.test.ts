import { execFileSync } from "node:child_process";
import { mkdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText, withKeys } from "./example.ts";

/** In its own process, so that a hang or a crash fails this test alone. */
function check(cwd) {
  const { status, stdout, stderr } = runCli(["validate", "--format", "json"], { cwd });
  expect({ status, stderr }).toEqual({ status: 1, stderr: "" });
  return JSON.parse(stdout);
}

test("a named pipe and a huge file are findings, and the other skills are still checked", () => {
  const root = tempTree({ "huge/SKILL.md": skillText("huge"), "other/SKILL.md": skillText("wrong") });
  truncateSync(join(root, "huge/SKILL.md"), 2 ** 33);
  mkdirSync(join(root, "pipe"));
  execFileSync("mkfifo", [join(root, "pipe/SKILL.md"), join(root, ".gitignore")]);
  expect(check(root).findings.map(({ file, message }) => `${file}: ${message}`)).toEqual([
    "huge/SKILL.md: The file has 8,589,934,592 bytes, over the limit of 2,097,152.",
    expect.stringMatching(/^other.*differs from its folder/),
    expect.stringMatching(/^pipe.*not a regular file/),
  ]);
});

const bomb = Array.from(
  { length: 30 },
  (_, level) => `a${level}: &a${level} [${Array(9).fill(level ? `*a${level - 1}` : "x")}]`,
);
const staircase = Array.from({ length: 400 }, (_, level) => `${" ".repeat(level)}a:`);

test.each([
  ["an alias bomb", bomb, /aliases expand/],
  ["an alias of its own parent", ["metadata: &loop", "  self: [*loop]"], /alias/],
  ["deep brackets", [`a: ${"[".repeat(50_000)}`], /nests deeper/],
  ["deep mappings", [`a: ${"{a: ".repeat(20_000)}`], /nests deeper/],
  ["deep indentation", staircase, /nests deeper/],
])("%s is refused", (_, lines, message) => {
  expect(check(tempTree(withKeys(...lines))).findings).toMatchObject([
    { rule: "frontmatter/syntax", message: expect.stringMatching(message) },
  ]);
});

test.each([
  ["words", `a: ${"word ".repeat(100_000)}`],
  ["blank lines", "\n".repeat(120_000)],
])("frontmatter of endless %s is refused", (_, line) => {
  expect(check(tempTree(withKeys(line))).findings).toMatchObject([
    { rule: "frontmatter/unclosed", message: expect.stringContaining("not closed within the limit") },
    { rule: "size/long-body" },
  ]);
});
