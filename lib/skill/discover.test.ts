import { execFileSync } from "node:child_process";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { skillText } from "../validate/example.ts";
import { loadCollection } from "./collection.ts";

const skills = (...folders) =>
  Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, skillText(folder.split("/").at(-1))]));
const found = (cwd, paths = ".") =>
  loadCollection(paths, { cwd }).skills.map(({ dir }) => relative(cwd, dir));

test("finds skills at any depth, in hidden folders and inside other skills", () => {
  const root = tempTree(skills(".claude/skills/a", "b", "b/inner", "x/y/z/c", "node_modules/p/d", ".git/e"));
  expect(found(root)).toEqual([".claude/skills/a", "b", "b/inner", "x/y/z/c"]);
});

test("takes a SKILL.md, any other file of a skill, and overlapping paths", () => {
  const root = tempTree({ ...skills("a", "b"), "b/references/more.md": "More.\n" });
  expect(found(root, ["a/SKILL.md", "b/references/more.md"])).toEqual(["a", "b"]);
  expect(found(root, ["a", ".", "a/SKILL.md"])).toEqual(["a", "b"]);
});

test("takes a crew's file for all its skills", () => {
  const root = tempTree({ ...skills("skills/a", "skills/b", "other/c"), "references/crew.yaml": "" });
  expect(found(root, "references/crew.yaml")).toEqual(["skills/a", "skills/b"]);
});

test("counts a symlinked skill once, by its real route, and does not loop", () => {
  const root = tempTree({
    ...skills("skills/a"),
    ".agents/skills": { symlink: "../skills" },
    ".gemini/skills/a/SKILL.md": { symlink: "../../../skills/a/SKILL.md" },
    "skills/a/up": { symlink: "../.." },
    "one/next": { symlink: "../two" },
    "two/next": { symlink: "../one" },
  });
  expect(found(root)).toEqual(["skills/a"]);
});

test("follows a symlink out of the given folder", () => {
  const root = tempTree({ ...skills("shared/a"), "project/skills/a": { symlink: "../../shared/a" } });
  expect(found(root, "project")).toEqual(["project/skills/a"]);
});

test("reports dangling and circular symlinks among skills, and no others", () => {
  const root = tempTree({
    ...skills("skills/a"),
    "skills/gone": { symlink: "nowhere" },
    "skills/self": { symlink: "self" },
    "website/src/gone": { symlink: "nowhere" },
  });
  expect(loadCollection(root).dangling.sort()).toEqual([
    join(root, "skills/gone"),
    join(root, "skills/self"),
  ]);
});

test("skips what git ignores, and agrees with git about it", () => {
  const root = tempTree({
    ...skills("skills/a", "skills/draft-b", "skills/draft-keep", "out/c", "skills/out/d", "skills/tmp/e"),
    ".gitignore": "\uFEFF/out/\r\ndraft-*\r\n",
    "skills/.gitignore": "!draft-keep\ntmp\n",
  });
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" });
  git("init", "-q");
  const kept = git("ls-files", "--others", "--exclude-standard", "*/SKILL.md").replaceAll("/SKILL.md", "");
  expect(found(root)).toEqual(kept.trim().split("\n"));
  expect(found(root, "skills")).toEqual(["skills/a", "skills/draft-keep", "skills/out/d"]);
  expect(found(root, "out")).toEqual(["out/c"]);
});

test("explains a missing path and an empty folder", () => {
  const root = tempTree({ "README.md": "Hello.\n" });
  expect(() => found(root, "nowhere")).toThrow(/does not exist/);
  expect(() => found(root)).toThrow(/No skill found/);
});
