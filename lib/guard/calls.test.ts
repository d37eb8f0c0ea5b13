import { expect, test } from "vitest";
import { writeTree } from "../base/file-tree.ts";
import { Chat, projectWithoutSpec } from "../testing/guard.ts";
import { sampleCrew } from "../testing/sample-crew.ts";

const PLAN = { "plans/one.md": "Do it.\n" };
const chatIn = (files = PLAN, crew = sampleCrew) => new Chat(projectWithoutSpec(files, crew).project);

test.each([
  ["build worktree review finish", undefined],
  ["build review worktree finish", undefined],
  ["build review build worktree build finish", undefined],
  ["build worktree plan review finish", undefined],
  ["build finish", /not met yet: The work has its own worktree\. A review.*may load .*`worktree`/],
  ["build worktree finish", /not met yet: A review found/],
  ["build worktree plan finish", /not met yet: A review found/],
  ["build debug test-first worktree review finish", undefined],
  ["build debug build", /not met yet: A test failed first/],
  ["build worktree review debug finish", /may load `test-first`/],
  ["build worktree review debug test-first finish", /not met yet: A review found/],
  ["build test-first", /no hand-off/],
  ["debug test-first build", undefined],
  ["build worktree review finish debug", undefined],
  ["plan debug", /no hand-off/],
])("loading %s", (roles, refusal) => {
  expect(chatIn().load(...roles.split(" "))).toEqual(refusal && expect.stringMatching(refusal));
});

test("a helper's helper has the powers of every caller", () => {
  const roles = { ...sampleCrew.roles, build: { ...sampleCrew.roles.build, may: ["plans"] } };
  const chat = chatIn(PLAN, { ...sampleCrew, roles });
  expect(
    chat.load("build", "debug", "test-first") ?? chat.write("plans/one.md") ?? chat.write("a.js"),
  ).toBeUndefined();
  expect(chat.run("git push")).toMatch(/refused/);
});

test("a skill that is always loaded takes no power away, and gives none", () => {
  const chat = chatIn();
  expect(chat.load("guide") ?? chat.run("git push")).toBeUndefined();
  expect(chat.load("build", "guide") ?? chat.write("a.js")).toBeUndefined();
  expect(chat.run("git push")).toMatch(/`build` may not/);
});

test("a run starts from a plan only if there is one", () => {
  expect(chatIn({}).load("build")).toMatch(/plans\/\*\.md/);
});

test("a prompt does not release a role that still has a call to make", () => {
  const chat = chatIn();
  chat.load("debug");
  chat.say("Now push it");
  expect(chat.run("git push")).toMatch(/`debug` may not/);
  chat.load("test-first");
  chat.say("Now push it");
  expect(chat.run("git push")).toBeUndefined();
});

test.each([["review finish"], ["review build finish"]])(
  "a required call with evidence must write it: %s",
  (roles) => {
    const evidence = { ...sampleCrew.evidence, reviewed: { file: "review.txt", line: "clean" } };
    const finish = { ...sampleCrew.roles.finish, needs: [] };
    const { project } = projectWithoutSpec(PLAN, {
      ...sampleCrew,
      evidence,
      roles: { ...sampleCrew.roles, finish },
    });
    const chat = new Chat(project);
    expect(chat.load("build", "worktree", ...roles.split(" "))).toMatch(/A review found/);
    chat.load("review");
    chat.use("Write", { file_path: "review.txt", content: "clean\n" }, "", () =>
      writeTree(project, { "review.txt": "clean\n" }),
    );
    expect(chat.load(...roles.split(" "))).toBeUndefined();
  },
);
