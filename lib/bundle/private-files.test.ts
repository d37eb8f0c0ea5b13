import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { writeTree } from "../base/file-tree.ts";
import { bundlesIn, pathsOf } from "../testing/bundle.ts";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText } from "../validate/example.ts";

afterEach(() => vi.unstubAllEnvs());

/** A home folder, and a repository `kit` in it with the skill `sort`. */
function setUp(tree = {}) {
  const home = tempTree({ "kit/sort/SKILL.md": skillText("sort"), ...tree });
  vi.stubEnv("HOME", home).stubEnv("USERPROFILE", home).stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  for (const name of ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "CREWLOOP_HOME"]) vi.stubEnv(name, undefined);
  const git = (words, cwd = "kit") =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...words.split(" ")], {
      cwd: join(home, cwd),
      encoding: "utf8",
      stdio: "pipe",
    });
  git("init -q");
  return { home, git, shipped: (dir = "kit") => bundlesIn(join(home, dir)).flatMap(pathsOf) };
}

const excludes = (path) => `[core]\n\texcludesFile = ${path}\n`;
const FILES = { "kit/sort/local.json": "", "kit/sort/kept.json": "" };
const KEPT = ["SKILL.md", "kept.json"];

describe("a file stays out when git ignores it through", () => {
  test.each([
    ["the default global file", { ".config/git/ignore": "\uFEFFlocal.json\r\n" }],
    ["~/.gitconfig", { ".gitconfig": excludes("~/mes règles"), "mes règles": "local.json" }],
    ["the XDG config", { ".config/git/config": excludes("~/rules"), rules: "local.json" }],
    [
      "a conditional include",
      {
        ".gitconfig": '[includeIf "gitdir:~/kit/"]\npath = more\n',
        more: excludes("~/rules"),
        rules: "/sort/local.*",
      },
    ],
    ["the repository's config", { "kit/.git/config": excludes("rules"), "kit/rules": "local.json" }],
    ["core.ignorecase", { ".gitconfig": "[core]\nignorecase\n", "kit/.gitignore": "LOCAL.json" }],
    [
      "a global rule that .gitignore narrows",
      { ".config/git/ignore": "*.json", "kit/.gitignore": "!kept.json" },
    ],
  ])("%s", (_, tree) => {
    const { git, shipped } = setUp({ ...FILES, ...tree });
    expect(git("check-ignore sort/local.json sort/kept.json")).toBe("sort/local.json\n");
    expect([shipped(), shipped("kit/sort")]).toEqual([KEPT, KEPT]);
  });

  test("info/exclude, in a linked worktree and in a submodule", () => {
    const { home, git, shipped } = setUp({ "app/.gitignore": "kept.json" });
    git("add .");
    git("commit -m start");
    git("worktree add ../tree");
    git("init -q", "app");
    git("-c protocol.file.allow=always submodule add ../kit", "app");
    for (const folder of ["tree", "app/kit"])
      writeTree(join(home, folder), { "sort/local.json": "", "sort/kept.json": "" });
    writeTree(home, {
      "kit/.git/info/exclude": "local.json",
      "app/.git/modules/kit/info/exclude": "local.json",
    });
    expect(["tree", "app", "app/kit"].map(shipped)).toEqual([KEPT, KEPT, KEPT]);
  });

  test("the global file, outside any repository and without git", () => {
    const { shipped } = setUp({
      ".config/git/ignore": "local.json",
      "plain/sort/SKILL.md": skillText("sort"),
      "plain/sort/local.json": "",
      ...FILES,
    });
    expect(shipped("plain")).toEqual(["SKILL.md"]);
    vi.stubEnv("PATH", tempTree());
    expect([shipped("plain"), shipped()]).toEqual([["SKILL.md"], KEPT]);
  });

  test("a rule for single files, in an ignored folder that was named", () => {
    const { shipped } = setUp({ ...FILES, "kit/.gitignore": "*\nlocal.json\n" });
    expect(shipped("kit/sort")).toEqual(KEPT);
  });
});

test("a tracked file is not ignored, even in an ignored folder or from a git hook of another repository", () => {
  const { home, git, shipped } = setUp({ ...FILES, "kit/.gitignore": "sort/\n" });
  git("add -f sort/SKILL.md sort/kept.json");
  vi.stubEnv("GIT_INDEX_FILE", join(home, "other")).stubEnv("GIT_DIR", home);
  expect([shipped(), shipped("kit/sort")]).toEqual([KEPT, KEPT]);
});

test("the rules of a project do not reach into a package that it installed", () => {
  const { shipped } = setUp({
    "kit/.gitignore": "node_modules\n*.json\n",
    "kit/node_modules/p/sort/SKILL.md": skillText("sort"),
    "kit/node_modules/p/sort/kept.json": "",
  });
  expect(shipped("kit/node_modules/p")).toEqual(KEPT);
});

test("what ships is what git would add, for any patterns", () => {
  const paths = ["a.txt", "B.TXT", "é 1.log", "d/a.txt", "d/e/a.log", "d/e/[x]", "e/d"];
  const pattern = fc
    .tuple(
      fc.constantFrom("", "", "!"),
      fc.constantFrom(
        "*.txt",
        "d",
        "d/",
        "/e",
        "e/",
        "d/*",
        "**/e/**",
        "a.*",
        "[ab].txt",
        "[!a].TXT",
        "é*",
        "\\[x]",
        "sort/d/e",
        "a.log  ",
      ),
    )
    .map((parts) => parts.join(""));
  const text = fc.array(pattern, { maxLength: 3 }).map((lines) => lines.join("\n"));
  const { home, git, shipped } = setUp(Object.fromEntries(paths.map((path) => [`kit/sort/${path}`, ""])));
  git("add sort/d/e/a.log");
  const places = [
    ".config/git/ignore",
    "kit/.git/info/exclude",
    "kit/.gitignore",
    "kit/sort/.gitignore",
    "kit/sort/d/.gitignore",
  ];
  const property = fc.property(fc.tuple(...places.map(() => text)), fc.boolean(), (texts, ignoresCase) => {
    writeTree(home, Object.fromEntries(places.map((place, at) => [place, texts[at]])));
    writeTree(home, { ".gitconfig": `[core]\nignorecase = ${ignoresCase}\n` });
    const added = git("ls-files -z --cached --others --exclude-standard", "kit/sort")
      .split("\0")
      .slice(0, -1);
    expect(shipped().sort()).toEqual(added.sort());
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test("a repository's own config starts no program", () => {
  const { home, git, shipped } = setUp({
    ...FILES,
    "kit/.gitignore": "local.json",
    monitor: '#!/bin/sh\ntouch "$0.ran"\n',
  });
  chmodSync(join(home, "monitor"), 0o755);
  git("add .");
  git(`config core.fsmonitor ${join(home, "monitor")}`);
  expect([shipped(), existsSync(join(home, "monitor.ran"))]).toEqual([KEPT, false]);
  git("ls-files");
  expect(existsSync(join(home, "monitor.ran"))).toBe(true);
});

test.each([
  ["pack ../kit", "packed/plugin/skills"],
  ["install --project --agent claude --no-hooks --from ../kit", ".claude/skills"],
])("`%s` names what it leaves out, however the skill leads to it", (command, output) => {
  const { home } = setUp({
    ".config/git/ignore": "local.*\ndraft/\n",
    "kit/sort/SKILL.md": skillText("sort", "`../local.json` ![x](../local.png) [x](../draft/a.md)"),
    "kit/sort/alias.json": { symlink: "../local.json" },
    "kit/local.json": "",
    "kit/local.png": "",
    "kit/draft/a.md": "",
    "kit/draft/pay/SKILL.md": skillText("pay"),
    "app/.git/HEAD": "",
  });
  const { status, stdout } = runCli(command.split(" "), {
    cwd: join(home, "app"),
    env: { HOME: home, USERPROFILE: home, PATH: tempTree() },
  });
  expect(status).toBe(0);
  expect(readdirSync(join(home, "app", output), { recursive: true })).toEqual(["sort", "sort/SKILL.md"]);
  for (const path of ["../local.json", "../local.png", "../draft/a.md", "alias.json", "kit/draft"])
    expect(stdout).toContain(`${path}, which is ignored by git`);
  expect(readFileSync(join(home, "app", output, "sort/SKILL.md"), "utf8")).toContain("`../local.json`");
});
