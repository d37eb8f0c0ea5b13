// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are Claude Code's variables.

import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSkill } from "../skill/collection.ts";
import { findCommandPaths } from "../skill/command-paths.ts";
import { findLoadCommands } from "../skill/load-commands.ts";
import { tempTree } from "../testing/cli.ts";
import { skillText, withBody, withKeys } from "./example.ts";
import { validate } from "./validate.ts";

const brief = (findings) =>
  findings.map(({ severity, rule, file, line }) => `${severity} ${rule} ${file}:${line}`);
const rulesIn = (tree, path = ".", options = {}) =>
  validate(path, { cwd: tempTree(tree), ...options }).findings.map(({ rule }) => rule);
const PLUGIN = { ".claude-plugin/plugin.json": '{ "name": "shop" }' };

function check(name) {
  const cwd = join(tempTree(), name);
  cpSync(join(import.meta.dirname, "fixtures/repositories", name), cwd, { recursive: true });
  return validate(".", { cwd }).findings;
}

test.each([
  [
    "example-command-runs",
    "warning command/example-runs sort-list/SKILL.md:9",
    /Claude Code runs `shop-prices --today`/,
  ],
  [
    "handoff-to-manual-skill",
    "warning handoff/manual-skill skills/sort-list/SKILL.md:6",
    /`price-list`.*Claude Code/,
  ],
  [
    "invocable-by-nobody",
    "error frontmatter/not-invocable price-list/SKILL.md:5",
    /Nobody can start.*Claude Code/,
  ],
  ["own-folder-path", "warning path/install-location sort-list/SKILL.md:7", /Write `scripts\/sort.py`/],
  [
    "built-in-name",
    "warning portability/built-in-name status/SKILL.md:2",
    /Claude Code, `\/status` now loads/,
  ],
])("%s", (name, finding, text) => {
  const findings = check(name);
  expect(brief(findings)).toEqual([finding]);
  expect(`${findings[0].message} ${findings[0].help}`).toMatch(text);
});

test("codex-policy-differs", () => {
  expect(brief(check("codex-policy-differs"))).toEqual([
    "warning codex/invalid-settings sort-list/agents/openai.yaml:3",
    "warning codex/policy-differs sort-list/agents/openai.yaml:5",
  ]);
});

test.each(["ok-dollar-digit", "ok-output-template", "ok-root-skill-history", "ok-plugin-command"])(
  "%s has no finding",
  (name) => expect(check(name)).toEqual([]),
);

test.each([
  "```bash\npython scripts/a.py --all\n```",
  "```\ncat list | node ./scripts/a.mjs\n```",
  "```sh\n./scripts/a.sh\n```",
  "```sh\nuv run --quiet <skill-dir>/scripts/a.py\n```",
  "```sh\npython3 SKILL_DIR/scripts/a.py\n```",
  '```sh\nbash "$HOME/.claude/skills/sort/scripts/a.sh"\n```',
  "```!\ncat ${CLAUDE_SKILL_DIR}/scripts/a.sh\n```",
  "Run scripts/a.py first.",
  "Check it with `scripts/a.py`.",
  "The script lives at `scripts/a.py`.",
  "Then `scripts/sort-list LIST` prints it.",
  "See references/a.md.",
])("one finding for the missing file in %j", (body) => {
  expect(rulesIn(withBody(body))).toEqual([expect.stringMatching(/missing-(?:bundled-)?file/)]);
});

test.each([
  ["a list of a project's files", "```\nscripts/app.js scripts/lazy.js\n```"],
  ["a comment", "```sh\n# Restart with: sh scripts/restart.sh\n```"],
  ["another skill's file", "```sh\npython ~/.claude/skills/pay/scripts/a.py\n```"],
  ["an address", "See https://example.com/skills/sort/scripts/a.py."],
  ["a permission pattern", "| `Bash(./scripts/ *)` | `./scripts/test.sh` |"],
  ["a library's file", "See the SDK's `examples/server.ts`."],
  ["a list of examples", "**Examples**: `references/a.md`, `references/b.md`"],
  ["emphasis", "The run must have **no** skill at all."],
  ["a built-in skill", "Use the `skill-creator` skill, then the `docx` skill."],
  [
    "a skill from elsewhere",
    "Get https://example.com/kit/price-check first.\n\nUse the `price-check` skill.",
  ],
  ["GitHub's pages", "[Bugs](../../issues), [news](../../releases/latest), [help](../../wiki/Home)"],
  ["a form", "### {{shop}}\n\n- [Aisle one](aisle-1.md)"],
  ["a copied heading's link", "## Aisles [\u200b](#aisles)"],
  ["a shortened token", '`"access_token": "eyJhbGciOiJIUzI1NiJ9..."`'],
])("no finding for %s", (_, body) => {
  expect(rulesIn(withBody(body))).toEqual([]);
});

test.each([
  ["TODO.md", []],
  ["DESIGN.md", []],
  ["docs/plans/next.md", []],
  ["references/design.md", ["handoff/unknown-skill"]],
])("a hand-off in a page that only %s leads to", (path, expected) => {
  const tree = {
    ...withBody(`See \`./${path}\`.`),
    [`sort/${path}`]: "See `./more.md`.",
    "sort/more.md": "Use the `old-name` skill.",
  };
  expect(rulesIn(tree)).toEqual(expected);
});

test("a skill that is checked alone still knows that its sibling is only for the user", () => {
  const tree = {
    ...withKeys("disable-model-invocation: true"),
    "pay/SKILL.md": skillText("pay", "Use the `sort` skill."),
  };
  expect(rulesIn(tree, "pay")).toEqual(["handoff/manual-skill"]);
  expect(rulesIn(tree, "pay", { agents: ["opencode"] })).toEqual([]);
});

test("a plugin's commands get the checks of paths, commands and file names", () => {
  const body =
    "---\ndescription: Pays.\n---\nRun `node ${CLAUDE_PLUGIN_ROOT}/a.js`, then `/shop:gone`.\n!`cat a 2>/dev/null`\n";
  expect(rulesIn({ ...PLUGIN, "commands/shop:pay.md": body })).toEqual([
    "portability/file-name",
    "path/missing-file",
    "handoff/unknown-command",
    "command/fails-on-load",
  ]);
});

test("a link that stays in its plugin is reported only with --strict", () => {
  const tree = { ...PLUGIN, "skills/sort/SKILL.md": skillText("sort", "See [it](../../a.md)."), "a.md": "" };
  expect(rulesIn(tree, ".", { strict: true })).toContain("link/outside-skill");
});

test.each([
  ["#!/usr/bin/env python3\nprint(1)\n", undefined],
  ["#!/usr/bin/env python3\r\nprint(1)\r\n", "has CRLF line ends"],
  ["\uFEFF#!/usr/bin/env python3\n", "starts with a byte-order mark"],
  ["print(1)\n", "has no `#!` line"],
])("an executable script with the text %j", (text, cause) => {
  const cwd = tempTree({ ...withBody("Run `./scripts/a.py list.csv`."), "sort/scripts/a.py": text });
  chmodSync(join(cwd, "sort/scripts/a.py"), 0o755);
  expect(validate(".", { cwd }).findings.map(({ message }) => message)).toEqual(
    cause ? [expect.stringContaining(cause)] : [],
  );
});

test("the scans give spans that contain what they found, and the same with CRLF", () => {
  const piece = fc.constantFrom(
    ..."\n| |`|!`|```!\n|```|scripts/|a.py|-m scripts.|${CLAUDE_SKILL_DIR}/|~/.claude/|skills/sort/|é|.|/|>".split(
      "|",
    ),
  );
  const scan = (body) => {
    const { document, file } = parseSkill(skillText("sort", body));
    const paths = findCommandPaths(document);
    for (const { start, end, written } of paths) expect(file.text.slice(start, end)).toBe(written);
    const commands = findLoadCommands(document);
    for (const { start, end } of commands) expect(file.text.slice(start, end)).toMatch(/^(?:!`|```!).*`$/s);
    return [paths.map(({ written }) => written), commands.length];
  };
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      expect(scan(pieces.join("").replaceAll("\n", "\r\n"))).toEqual(scan(pieces.join("")));
    }),
    { seed: 1, numRuns: 300 },
  );
});
