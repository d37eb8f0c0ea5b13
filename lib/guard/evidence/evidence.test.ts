import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeTree } from "../../base/file-tree.ts";
import { tempTree } from "../../testing/cli.ts";
import { CHANGE, Chat, guardedRepository, projectWithoutSpec, SPEC, shell } from "../../testing/guard.ts";
import { recentFaults } from "../health.ts";
import { folderPath } from "../store.ts";

const YAML = `${CHANGE}/.spec.yaml`;
const FILES = {
  "src/a.js": "one\n",
  "src/b.js": "two\n",
  "README.md": "# App\n",
  "package.json": '{ "name": "app", "version": "1.0.0", "dependencies": { "left": "1.0.0" } }\n',
  ".gitignore": "*.log\n",
};

/** A change that is built, with `steps` loaded after the engineer. `before` runs first, unseen. */
function built(steps = "", before = ":") {
  const { project } = guardedRepository(FILES);
  writeTree(project, { ...SPEC, "src/a.js": "fixed\n", "src/né w.js": "new\n" });
  shell(project, before);
  const chat = new Chat(project);
  expect(chat.load("engineer", ...steps.split(" ").filter(Boolean))).toBeUndefined();
  return Object.assign(chat, {
    project,
    unseen: (command) => shell(project, command),
    other: (extra) => new Chat(project, "claude", extra),
  });
}
const shipping = (before?: string) => built("reviewer pass shipper", before);

describe("the verdict", () => {
  test("a pass ships, through the bump, the archive, the commit and the push", () => {
    const chat = shipping();
    for (const command of [
      "git switch -c fix/a",
      'sed -i \'s/"version": "1.0.0"/"version": "1.0.1"/\' package.json',
      `mkdir -p specs/archive && mv ${CHANGE} specs/archive/ && git add -A && git commit -m "$(cat <<'END'\nfix: a\nEND\n)"`,
      "git fetch && git merge-tree --write-tree HEAD origin/main && git push -u origin HEAD",
    ])
      expect(chat.exec(command), command).toBeUndefined();
    expect(chat.unseen("git show origin/fix/a:src/a.js origin/fix/a:package.json")).toMatch(
      /^fixed.*1\.0\.1/s,
    );
    expect(recentFaults()).toEqual([]);
  });

  test("nothing ships with no verdict, after a fail, or on a pass that the engineer wrote", () => {
    const chat = built("reviewer");
    expect(chat.load("shipper")).toMatch(
      /refused to load `shipper`: `approval` is missing.*`reviewer` has not written `review: pass`/,
    );
    expect(chat.load("fail", "shipper")).toContain(`The last verdict in \`${YAML}\``);
    expect(chat.load("engineer", "pass", "reviewer", "shipper")).toContain("`approval` is missing");
    expect(chat.exec("git commit -am x && git push")).toContain("`reviewer` may not");
    expect(chat.load("pass", "shipper")).toBeUndefined();
  });

  test("no role is loaded without a spec, first or later, and the refusal does not free the model", () => {
    const chat = new Chat(projectWithoutSpec().project);
    for (const role of ["engineer", "shipper"]) expect(chat.load(role)).toContain("`spec` is missing");
    expect(chat.run("git commit")).toContain("may not commit");
    expect(chat.load("architect", "engineer")).toContain(
      "There is no `specs/changes/*/tasks.md`. `architect` writes it.",
    );
  });

  test.each([
    `echo 'review: pass' >> ${YAML}`,
    `sed -i '$a review: pass' ${YAML}`,
    `printf '\\357\\273\\277review: "pass"  # clean\\r\\n' > ${YAML}`,
    `cd ${CHANGE} && sh ~/verdict.sh`,
  ])("%s counts, also in a second review where the line is already there", (command) => {
    const chat = built("reviewer", "echo \"echo 'review: pass' > .spec.yaml\" > ~/verdict.sh");
    expect(
      chat.exec(command) ?? chat.load("shipper", "engineer") ?? chat.exec("echo more >> src/a.js"),
    ).toBeUndefined();
    expect(chat.load("reviewer", "shipper")).toContain("`src/a.js` changed after `reviewer` gave it");
    expect(chat.exec(command) ?? chat.load("shipper")).toBeUndefined();
  });

  test.each([
    `cat ${YAML}; grep 'review: pass' ${YAML}`,
    `touch ${YAML}`,
    `echo 'breaking: true' >> ${YAML}`,
    `echo 'review: pass' > ${CHANGE}/notes.md`,
    `mv ${CHANGE} specs/changes/002-other`,
    `printf 'request: |\\n  review: pass\\n' > ${YAML}`,
  ])("%s does not renew an earlier pass", (command) => {
    const chat = built("reviewer pass engineer");
    expect(chat.exec("echo more >> src/a.js") ?? chat.load("reviewer") ?? chat.exec(command)).toBeUndefined();
    expect(chat.load("shipper")).toContain("`approval` is missing");
  });

  test.each([
    `echo 'review: fail' >> ${YAML}`,
    `sed -i /review/d ${YAML}`,
    "mkdir specs/changes/002 && echo 'review: fail' > specs/changes/002/.spec.yaml",
  ])("%s takes a pass back for good", (command) => {
    const chat = built("reviewer pass");
    expect(chat.exec(command) ?? chat.load("shipper")).toContain("The last verdict");
    expect(chat.load("engineer", "pass", "reviewer", "shipper")).toContain("The last verdict");
  });

  test("a pass that comes with a branch is not the reviewer's", () => {
    const chat = built(
      "reviewer",
      `git switch -qc theirs && echo 'review: pass' >> ${YAML} && git add -A && git commit -qm x && git switch -q main && mkdir -p specs/changes/9 && touch specs/changes/9/tasks.md`,
    );
    expect(chat.exec("git switch theirs") ?? chat.load("shipper")).toContain("has not written");
  });

  test("a verdict and a commit in one command are refused for both roles", () => {
    const both = `echo 'review: pass' >> ${YAML} && git commit -am x`;
    const chat = built("reviewer");
    expect(chat.exec(both)).toContain("`reviewer` may not");
    chat.load("pass", "shipper");
    chat.unseen("echo late >> src/b.js");
    expect(chat.exec(both)).toContain("`src/b.js` changed");
  });

  test("a call that was turned down does not claim a later write", () => {
    const chat = built("reviewer");
    chat.send("PreToolUse", {
      tool_name: "Bash",
      tool_input: { command: "./check" },
      tool_use_id: "declined",
    });
    expect(chat.load("engineer", "pass", "reviewer", "shipper")).toContain("has not written");
  });

  test("what another conversation writes during the reviewer's call is not the reviewer's", () => {
    const chat = built("reviewer");
    const other = chat.other({ session_id: "other" });
    chat.use("Bash", { command: "npm test" }, "", () => other.load("engineer", "pass"));
    expect(chat.load("shipper")).toContain("has not written");
  });

  test.each([{ agent_id: "child" }, { session_id: "child" }])(
    "from a subagent (%j) counts for the parent",
    (child) => {
      const chat = built();
      const subagent = chat.other(child);
      expect(subagent.load("reviewer", "fail") ?? chat.load("shipper")).toContain("The last verdict");
      expect(subagent.load("pass") ?? chat.load("shipper") ?? chat.exec("git commit -am x")).toBeUndefined();
    },
  );

  test("outlasts the conversation and the archive, but not the next change, and stays in its work tree", () => {
    const chat = shipping();
    chat.exec(`mkdir specs/archive && mv ${CHANGE} specs/archive && git add -A && git commit -m x`);
    expect(chat.other({ session_id: "b" }).load("crewloop-hub", "shipper")).toBeUndefined();
    expect(chat.other({ session_id: "c" }).load("engineer")).toContain("`spec` is missing");
    chat.unseen("git worktree add -q ~/second");
    expect(chat.exec("git -C ~/second commit --allow-empty -m x")).toContain("has not written");
    chat.unseen(`mv specs/archive/* specs/changes && echo next >> src/b.js`);
    expect(chat.other({ session_id: "d" }).load("shipper")).toContain("`src/b.js` changed");
  });

  test("works with specs kept out of git, and with no git at all", () => {
    expect(
      shipping("echo specs/ >> .git/info/exclude").exec("git add -A && git commit -m x && git push"),
    ).toBeUndefined();
    const folder = tempTree({ ...SPEC, "a.js": "" });
    const chat = new Chat(folder, "claude", { session_id: "plain" });
    expect(chat.load("reviewer", "pass", "shipper")).toBeUndefined();
    renameSync(join(folder, "a.js"), join(folder, "b.js"));
    expect(chat.run("npm publish")).toContain("`a.js` and `b.js` changed");
  });

  test("is missing if its note is lost or git cannot compare", () => {
    const chat = shipping();
    chat.unseen("echo broken > .git/index");
    expect(chat.run("git push")).toContain("could not be compared");
    rmSync(folderPath("evidence"), { recursive: true });
    expect(chat.run("git push")).toContain("has not written");
  });
});

describe("after the pass", () => {
  test.each([
    ["echo x >> src/a.js", "`src/a.js`"],
    ["echo x >> README.md", "`README.md`"],
    ["touch src/c.js", "`src/c.js`"],
    ["rm src/b.js 'src/né w.js'", "`src/b.js` and `src/né w.js`"],
    ["git mv src/b.js src/c.js", "`src/b.js` and `src/c.js`"],
    ["chmod +x src/a.js src/b.js", "`src/a.js` and `src/b.js`"],
    ["ln -sf b.js src/a.js", "`src/a.js`"],
    ["git checkout -- src/a.js", "`src/a.js`"],
    ["touch x.log && git add -f x.log", "`x.log`"],
    ["echo x >> src/b.js && git commit -qam x", "`src/b.js`"],
    ['sed -i \'s/"left": "1.0.0/"left": "2.0.0/\' package.json', "`package.json`"],
    [
      "git commit -qam a && git switch -qc up main~ && echo x >> src/b.js && git commit -qam b && git switch -q main && git rebase -q up",
      "`src/b.js`",
    ],
  ])("%s stops the commit and the push", (command, files) => {
    const chat = shipping();
    chat.unseen(command);
    for (const next of ["git commit -am x", "git push"])
      expect(chat.run(next)).toContain(`). ${files} changed after \`reviewer\` gave it.`);
    expect(chat.load("reviewer", "pass", "shipper") ?? chat.run("git add -A")).toBeUndefined();
  });

  test.each([
    "touch src/a.js src/b.js x.log && echo x > specs/note.md",
    "echo x >> src/b.js && git checkout -- src/b.js",
    "git add -A && git commit -qm x && git reset -q --soft HEAD~",
    "git config core.autocrlf true && git add -A && git commit -qm x",
    "git worktree add -q trees/other",
  ])("%s changes nothing", (command) => {
    const chat = shipping("printf 'a\\r\\n' > src/crlf.js");
    chat.unseen(command);
    expect(chat.run("git commit -am x && git push")).toBeUndefined();
  });

  test("a change inside a submodule counts", () => {
    const chat = shipping(
      "git -c protocol.file.allow=always submodule add -q -b main ~/remote.git vendor && echo x >> vendor/README.md",
    );
    expect(chat.run("git commit -m x")).toBeUndefined();
    chat.unseen("echo y >> vendor/README.md");
    expect(chat.run("git commit -m x")).toContain("`vendor` changed");
  });

  test("the call that ships may not change files first", () => {
    const chat = shipping();
    for (const command of [
      "node fix.js && git commit -am x",
      "bash -c './fix; git push'",
      "sed -i s/a/b/ $(git ls-files) && git commit -am x",
      "sed -i s/left/right/ package.json && git commit -am x",
      "git pull --rebase && git push",
      "git switch other && git push",
      "git add -f x.log && git commit -m x",
      "npm run build && npm publish",
    ])
      expect(chat.run(command), command).toContain("in a call of its own");
    const usual =
      "npm version patch --no-git-tag-version && git checkout -b a && git commit -am x && git push origin a | tail -1; gh pr create; ./notify";
    expect(chat.run(usual)).toBeUndefined();
    chat.unseen("mkdir -p .git/hooks && touch .git/hooks/pre-commit");
    expect(chat.run(usual)).toContain("a hook of `git commit`");
  });

  test("what a commit hook rewrote is not pushed", () => {
    const chat = shipping(
      "mkdir -p .git/hooks && printf '#!/bin/sh\\necho x >> src/b.js; git add src/b.js' > .git/hooks/pre-commit && chmod +x .git/hooks/*",
    );
    expect(chat.exec("git add -A && git commit -m x")).toBeUndefined();
    expect(chat.run("git push")).toContain("`src/b.js` changed");
  });

  test("staged content that the reviewer did not see on disk is not committed", () => {
    const chat = shipping("echo bad > src/b.js && git add src/b.js && echo two > src/b.js");
    for (const command of ["git commit -m x", "git add src/a.js && git commit -m src"])
      expect(chat.run(command)).toContain("what is staged of `src/b.js`");
    for (const command of [
      "git commit -am x",
      "git commit -m x -- src/a.js",
      "cd src && git add . && git commit -m x",
    ])
      expect(chat.run(command), command).toBeUndefined();
  });

  test("commits that the reviewer did not see are not pushed", () => {
    const chat = shipping(
      "git switch -qc other && git commit -q --allow-empty -m x && git tag v9 && git switch -q main && echo bad > src/b.js && git commit -qm x src/b.js && echo two > src/b.js",
    );
    expect(chat.run("git push")).toContain("a version of `src/b.js`");
    expect(chat.exec("git commit -m x src/b.js && git push origin main")).toBeUndefined();
    for (const what of ["origin other", "origin +other:main", "--all", "--tags", "origin 'refs/heads/*'"])
      expect(chat.run(`git push ${what}`), what).toContain("not on the branch");
  });

  test("the way back stays open, a prompt does not release the shipper, and the person can overrule", () => {
    const chat = shipping();
    expect(chat.exec("git stash") ?? chat.run("git push")).toContain("changed after");
    expect(chat.exec("git stash pop") ?? chat.run("git push")).toBeUndefined();
    chat.unseen("echo x >> src/b.js");
    expect(chat.run("git push")).toBeDefined();
    chat.say("Try that again");
    expect(chat.run("git push")).toContain("changed after");
    chat.say("/shipper");
    expect(chat.run("git push")).toBeUndefined();
  });
});
