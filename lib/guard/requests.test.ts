import { describe, expect, test } from "vitest";
import { CHANGE, Chat, guardedRepository, projectWithoutSpec, SPEC, shell } from "../testing/guard.ts";
import { setRole } from "./control.ts";
import { readConversation } from "./conversation.ts";

const WRITE_SPEC = `mkdir -p ${CHANGE} && echo '- [x] Do it' > ${CHANGE}/tasks.md`;
const role = () => readConversation("claude", "chat")?.standing?.run.role;

/** Each step is roles and verdicts, or after `$` a command that really runs. None may be refused. */
function play(chat, ...steps) {
  for (const step of steps)
    expect(
      step.startsWith("$") ? chat.exec(step.slice(2)) : chat.load(...step.split(" ")),
      step,
    ).toBeUndefined();
}

function chatAs(roles, files = SPEC) {
  const chat = new Chat(projectWithoutSpec(files).project);
  play(chat, roles);
  return chat;
}

describe("a request", () => {
  test.each(["reviewer", "crewloop-hub reviewer", "crewloop-hub reviewer security-guard reviewer"])(
    "for a review alone (%s) needs no spec, and unrelated work can follow",
    (roles) => {
      const chat = chatAs(roles, {});
      expect(
        chat.run("gh pr checkout 3 && gh pr review 3 -c -b x && gh pr comment 3 -b x; git checkout main"),
      ).toBeUndefined();
      for (const command of ["touch a.js", "gh pr merge 3"]) expect(chat.run(command)).toContain("may not");
      chat.say("Now rename that variable");
      expect(chat.write("a.js")).toBeUndefined();
    },
  );

  test("for a review that recorded a verdict is part of a run", () => {
    const chat = chatAs("reviewer fail");
    chat.say("Commit it");
    expect(chat.run("git commit")).toContain("`reviewer` may not");
  });

  test("to commit the user's own edits takes a short spec and a review, and then the guard is released", () => {
    const { project } = guardedRepository({ "a.js": "old" });
    shell(project, "echo mine > a.js");
    const chat = new Chat(project);
    play(
      chat,
      "crewloop-hub architect",
      `$ ${WRITE_SPEC}`,
      "reviewer pass shipper",
      "$ git add -A && git commit -m x && git push",
    );
    expect(shell(project, "git show origin/main:a.js")).toBe("mine");
    chat.say("Thanks, now something else");
    expect(role()).toBeUndefined();
  });

  test("to switch branch and pull needs only the hub, which still cannot discard or merge work", () => {
    const chat = chatAs("crewloop-hub", {});
    expect(chat.run("git switch main && git pull --ff-only")).toBeUndefined();
    for (const command of ["git switch -f main", "git checkout -- a.js", "git pull", "git commit"])
      expect(chat.run(command), command).toContain("may not");
  });

  test("to rebase over a conflict in the docs goes through the docs writer", () => {
    const { project } = guardedRepository({ "readme.md": "old" });
    shell(
      project,
      "echo theirs > readme.md && git commit -qam a && git switch -qc topic HEAD~ && echo ours > readme.md && git commit -qam b",
    );
    play(
      new Chat(project),
      "crewloop-hub architect",
      `$ ${WRITE_SPEC}`,
      "engineer",
      "$ git fetch && git rebase --autostash main",
      "docs-writer",
      "$ echo both > readme.md",
      "$ git add readme.md && git rebase --continue",
      "reviewer pass shipper",
      "$ git push -u origin HEAD",
    );
    expect(shell(project, "git show origin/topic:readme.md origin/topic~:readme.md")).toBe("both\ntheirs");
  });

  test("to ship after a later edit is refused for the edit, not for a missing hand-off", () => {
    const chat = new Chat(guardedRepository({ ...SPEC, "a.js": "old" }).project);
    play(chat, "engineer reviewer pass engineer", "$ echo formatted > a.js");
    expect(chat.load("shipper")).toMatch(
      /^CrewLoop refused to load `shipper`: `approval` is missing.*`a.js` changed/,
    );
  });

  test("to rebase is resolved by the engineer, and reviewed before the push", () => {
    const { project } = guardedRepository({ "a.js": "old\n" });
    shell(
      project,
      "git switch -qc work && echo ours > a.js && git commit -qam a && git push -qu origin work && git switch -q main && echo theirs > a.js && git commit -qam b && git switch -q work",
    );
    const chat = new Chat(project);
    play(
      chat,
      "crewloop-hub architect",
      `$ ${WRITE_SPEC}`,
      "engineer",
      "$ git rebase --autostash main",
      "$ git checkout --ours a.js",
    );
    play(chat, "$ echo both > a.js && git add a.js && GIT_EDITOR=true git rebase --continue");
    expect(chat.run("git push --force-with-lease")).toContain("`engineer` may not");
    play(chat, "reviewer pass shipper", "$ git push --force-with-lease");
    expect(shell(project, "git show origin/work:a.js origin/work~:a.js")).toBe("both\ntheirs");
  });

  test("for a separate pull request switches branch before the work", () => {
    const { project } = guardedRepository({ "a.js": "old\n" });
    shell(project, "git switch -qc first && git commit -q --allow-empty -m first");
    const chat = new Chat(project);
    play(
      chat,
      "crewloop-hub architect",
      "$ git fetch && git switch --no-track -c fix/b origin/main",
      `$ ${WRITE_SPEC}`,
    );
    for (const command of ["git checkout .", "git checkout main a.js", "git switch -f main"])
      expect(chat.run(command)).toContain("may not");
    play(
      chat,
      "engineer",
      "$ echo b > b.js",
      "reviewer pass shipper",
      "$ git add -A && git commit -m second && git push -u origin HEAD",
    );
    expect(shell(project, "git log --format=%s origin/fix/b")).toBe("second\nStart");
  });
});

describe("the person", () => {
  test.each([
    ["crewloop on", undefined],
    ["/engineer", "engineer"],
  ])("switches the guard off until %j", (prompt, active) => {
    const chat = chatAs("engineer");
    chat.say("crewloop off");
    chat.say("Next task");
    const subagent = new Chat(readConversation("claude", "chat").cwd, "claude", { agent_id: "child" });
    subagent.say("/engineer crewloop on");
    for (const one of [chat, subagent])
      expect(one.load("crewloop-hub", "shipper") ?? one.run("git commit")).toBeUndefined();
    chat.say(prompt);
    expect(role()).toBe(active);
    expect(chat.load("crewloop-hub") ?? chat.run("git commit")).toContain("may not");
  });

  test.each([
    ["1", true],
    [" ２.\r\n", true],
    ["1, but keep the header", true],
    ["Yes please", true],
    ["OK, go ahead", true],
    ["はい", true],
    ["the architect", true],
    ["take it all the way", true],
    ["3", false],
    ["done", false],
    ["OK, now where is the export written?", false],
    ["404 pages are blank", false],
  ])("says %j at the hub's menu, which keeps the guard: %s", (prompt, isKept) => {
    chatAs("crewloop-hub").say(prompt);
    expect(role()).toBe(isKept ? "crewloop-hub" : undefined);
  });

  test("picks a role in the dashboard, which holds through the prompt that follows", () => {
    const chat = chatAs("engineer");
    chat.say("crewloop off");
    setRole("claude", "chat", "shipper");
    chat.say("Ship this");
    chat.say("Use the other remote");
    expect([chat.write("a.js"), chat.run("git commit")]).toEqual([
      expect.stringContaining("`shipper` may not"),
      undefined,
    ]);
    setRole("claude", "chat", "researcher");
    chat.say("Which queue fits?");
    expect(role()).toBe("researcher");
    chat.say("Thanks");
    expect(role()).toBeUndefined();
  });
});

describe("the engineer", () => {
  test("may use git in another repository, but not in another work tree of this one", () => {
    const { project } = guardedRepository({ ...SPEC, "a.js": "" });
    shell(project, "git init -q ~/other && git worktree add -q ~/tree");
    const chat = new Chat(project);
    chat.load("engineer");
    for (const command of [
      "git -C ~/other commit",
      "cd ~/other && git stash",
      'cd "$(mktemp -d)" && git init && git commit',
      "git clone . ~/new && cd ~/new && git checkout HEAD~",
    ])
      expect(chat.run(command), command).toBeUndefined();
    for (const command of [
      "git -C ~/tree commit",
      "cd ~/missing; git commit",
      "(cd ~/other); git commit",
      'cd "$X" && git commit',
      `cd ~/other && git --git-dir='${project}/.git' commit`,
      `cd ~/other && GIT_DIR='${project}/.git' git commit`,
      `cd ~/other && git -C '${project}' commit`,
    ])
      expect(chat.run(command), command).toContain("may not");
  });

  test("may restore a file, and is told how to run the old code without a stash", () => {
    const { project } = guardedRepository({ ...SPEC, "a.js": "old", "readme.md": "" });
    const chat = new Chat(project);
    play(
      chat,
      "engineer",
      "$ git checkout -- a.js",
      "$ git checkout HEAD -- a.js",
      "$ git checkout a.js",
      "$ echo new > a.js",
    );
    for (const command of [
      "git checkout -- readme.md",
      "git checkout main",
      "git checkout main --",
      "npm publish",
    ])
      expect(chat.run(command), command).toContain("may not");
    const [, advice] = /To run the old code[^`]*`([^`]+)`/.exec(chat.run("git stash && npm test"));
    expect(chat.run(advice)).toBeUndefined();
    expect(shell(project, `export TMPDIR=~; ${advice} && cat "$old/a.js"`)).toBe("old");
  });
});
