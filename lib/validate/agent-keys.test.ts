import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runCli, tempTree } from "../testing/cli.ts";
import { withKeys } from "./example.ts";
import { intendedKey } from "./intended-key.ts";

function validate(lines: string[], ...flags: string[]) {
  const files = withKeys(...lines);
  const cwd = tempTree(files);
  const { findings } = JSON.parse(runCli(["validate", ".", "--format", "json", ...flags], { cwd }).stdout);
  return {
    findings,
    isUnchanged: readFileSync(join(cwd, "sort/SKILL.md"), "utf8") === files["sort/SKILL.md"],
  };
}

const WORKING = [
  "disallowed-tools: Bash(git push *), Write",
  "disallowedTools: [Edit]",
  "shell: powershell",
  "context: fork",
  "background: false",
  'paths: ["src/**"]',
  "globs: src/**",
  "arguments: [shop, day]",
  "disable-slash-command: true",
  "has-sub-skill: true",
  "isolatedContext: true",
  "mcpServers: { shop: { command: shop } }",
  "version: 1.10",
];

test("keys that an agent reads get no finding, and --fix leaves them", () => {
  expect(validate(WORKING, "--fix")).toEqual({ findings: [], isUnchanged: true });
});

test("--strict says who reads each of them, and does not advise taking it away", () => {
  const { findings, isUnchanged } = validate(WORKING, "--strict", "--fix", "--agent", "codex");
  expect(findings.map(({ help }) => help)).toEqual(
    WORKING.map(() => expect.stringMatching(/^It is read by .* leave it and turn this rule off\.$/)),
  );
  expect(isUnchanged).toBe(true);
});

test.each([[[]], [["--strict"]]])("a key of a newer agent is left alone (%j)", (flags) => {
  expect(validate(["denied-hosts: example.com"], "--fix", ...flags)).toMatchObject({
    findings: [{ help: expect.stringMatching(/^If .* reads it, leave it /) }],
    isUnchanged: true,
  });
});

test.each([
  ["paths: src/**", "qwen", "Qwen Code drops the skill unless `paths` is a list."],
  ["allowedTools: Read", "qwen", "Qwen Code drops the skill unless `allowedTools` is a list."],
  [
    "type: workflow",
    "kimi",
    "Kimi Code drops the skill unless `type` is `prompt`, `inline`, `flow` or `reference`.",
  ],
])("`%s` is reported only for %s", (line, agent, message) => {
  expect(validate([line], "--agent", agent).findings).toMatchObject([{ message }]);
  expect(validate([line], "--agent", "claude").findings).toEqual([]);
});

test.each([
  ["disallowed_tools", "disallowed-tools"],
  ["dissallowed-tools", "disallowed-tools"],
  ["disalowed-tools", "disallowed-tools"],
  ["alowed-tools", "allowed-tools"],
  ["unallowed-tools", undefined],
  ["no-allowed-tools", undefined],
  ["no-background", undefined],
  ["callback", undefined],
  ["created-by", undefined],
])("%s is taken for %s", (key, intended) => {
  expect(intendedKey(key, {})).toBe(intended);
});

test("no slip in `disallowed-tools` is corrected to a key that allows tools", () => {
  const slip = fc.tuple(fc.nat(15), fc.nat(1), fc.stringMatching(/^[a-z]?$/));
  fc.assert(
    fc.property(fc.array(slip, { minLength: 1, maxLength: 2 }), (slips) => {
      const key = slips.reduce(
        (word, [at, cut, letter]) => word.slice(0, at) + letter + word.slice(at + cut),
        "disallowed-tools",
      );
      expect(intendedKey(key, {}) ?? "").not.toMatch(/^allowed/);
    }),
    { seed: 12, numRuns: 2000 },
  );
});
