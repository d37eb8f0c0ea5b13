import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packageRoot } from "../base/package.ts";
import { tempTree } from "../testing/cli.ts";
import { validate } from "../validate/validate.ts";
import { flowGraph } from "./graph.ts";
import { loadCrew } from "./load.ts";
import { powerForCommand, powerForPath } from "./powers.ts";
import { step } from "./step.ts";

const crew = loadCrew(join(packageRoot, "skills"));
const roles = Object.values(crew.roles);
const { edges } = flowGraph(crew);
const sourcesOf = (role) =>
  edges.filter(({ to, kind }) => to === role && kind !== "return").map(({ from }) => from);
const routes = (role) => Object.fromEntries(crew.roles[role].outcomes.map(({ name, to }) => [name, to]));

/** The flow findings after one edit to one contract. Only that role is named, as a commit hook would. */
function afterEditing(role, from, to) {
  const cwd = tempTree();
  for (const folder of ["skills", "references"])
    cpSync(join(packageRoot, folder), join(cwd, folder), { recursive: true });
  const path = join(cwd, "skills", role, "contract.yaml");
  const text = readFileSync(path, "utf8");
  expect(text).toContain(from);
  writeFileSync(path, text.replace(from, to));
  return validate(`skills/${role}`, { cwd, fix: true }).findings;
}

const finding = (rule, role, trace) =>
  expect.objectContaining({
    rule: `flow/${rule}`,
    file: `skills/${role}/contract.yaml`,
    ...(trace && { trace }),
  });

test("the crew has 19 roles and no finding under --strict", () => {
  expect(roles).toHaveLength(19);
  expect(validate("skills", { cwd: packageRoot, strict: true }).findings).toEqual([]);
});

test("work enters at the hub, can end there, and cannot skip the architect", () => {
  expect(crew.entry).toEqual(["crewloop-hub"]);
  expect(routes("crewloop-hub").answered).toBe("done");
  for (const role of ["designer", "engineer"]) {
    expect(afterEditing("crewloop-hub", "to: done", `to: ${role}`)).toContainEqual(
      finding("unmet-need", role, ["crewloop-hub", role]),
    );
  }
});

test("every change gets its own spec", () => {
  expect(afterEditing("architect", "gives: [spec, direction]", "gives: [direction]")).toContainEqual(
    finding("unmet-need", "engineer"),
  );
  const shipped = { role: "shipper", facts: Object.keys(crew.facts), taken: {} };
  expect(step(crew, shipped, { kind: "outcome", name: "new-task" })).toMatchObject({
    run: { facts: [] },
    needsPerson: "manual",
  });
});

test("with UI the designer comes first, and only those two hand off at once", () => {
  expect(afterEditing("architect", "to: designer", "to: engineer")).toContainEqual(
    finding("unmet-need", "engineer"),
  );
  expect(
    roles.filter(({ kind, interactive }) => kind === "core" && !interactive).map(({ name }) => name),
  ).toEqual(["architect", "designer"]);
});

test("a supporting role with one outcome has no menu", () => {
  const single = roles.filter(({ kind, outcomes }) => kind === "supporting" && outcomes.length === 1);
  expect(single.map(({ interactive }) => interactive)).toEqual(Array(10).fill(false));
});

test.each(["git", "docs"])("the engineer cannot be given %s", (power) => {
  expect(afterEditing("engineer", "may: [", `may: [${power}, `)).toEqual([finding("exclusive", "engineer")]);
});

describe("nothing ships unreviewed", () => {
  test("not straight from the engineer", () => {
    expect(afterEditing("engineer", "to: reviewer", "to: shipper")).toContainEqual(
      finding("unmet-need", "shipper", ["crewloop-hub", "architect", "engineer", "shipper"]),
    );
  });

  test("not what a supporting role writes late", () => {
    const [found] = afterEditing("devops-specialist", "to: reviewer", "to: invoker");
    expect(found.steps.slice(-3)).toEqual([
      "reviewer: pass → shipper (gains approval)",
      "shipper calls devops-specialist (loses approval)",
      "devops-specialist: adjusted → back to shipper",
    ]);
    expect(afterEditing("docs-writer", "invokedBy: [", "invokedBy: [shipper, ")).toEqual([
      finding("unmet-need", "shipper"),
    ]);
  });

  test("not what the shipper would write itself", () => {
    expect(afterEditing("shipper", "may: [", "may: [code, ")).toContainEqual(
      finding("voids-own-need", "shipper"),
    );
    const keepApproval = crew.powers.filter(
      ({ write, voids }) => write.length > 0 && !voids.includes("approval"),
    );
    expect(keepApproval.map(({ name }) => name)).toEqual(["specs", "version"]);
  });
});

test.each([
  ["reviewer", ", limit: 3"],
  ["shipper", ", limit: 2"],
  ["devops-specialist", ", limit: 2"],
])("the way back from %s is bounded", (role, limit) => {
  expect(afterEditing(role, limit, "")).toEqual([finding("unbounded-loop", role)]);
});

test("a fourth failed review needs a person", () => {
  let last = { run: { role: "reviewer", facts: ["spec", "direction"], taken: {} } };
  const asked = [1, 2, 3, 4].map(() => {
    const failed = step(crew, last.run, { kind: "outcome", name: "fail" });
    last = step(crew, failed.run, { kind: "outcome", name: "built" });
    return failed.needsPerson;
  });
  expect(asked).toEqual([undefined, undefined, undefined, "limit"]);
  expect(() => step(crew, last.run, { kind: "call", name: "shipper" })).toThrow(
    /no call "shipper" from reviewer/,
  );
});

test("supporting roles return to their caller, with three exceptions", () => {
  expect(
    edges
      .filter(({ kind }) => kind === "handoff")
      .map(({ from, to }) => `${from} → ${to}`)
      .sort(),
  ).toEqual(["devops-specialist → reviewer", "maintainer → architect", "project-brainstorm → architect"]);
  expect(sourcesOf("shipper")).toEqual(["reviewer"]);
});

const text = (role) => readFileSync(join(packageRoot, "skills", role, "SKILL.md"), "utf8");

test("in AFK mode each role takes its own outcome, and none loads the hub again", () => {
  for (const { name, outcomes } of roles) {
    expect(text(name)).toMatch(/AFK mode.*name your outcome and take it at once/);
    expect(text(name)).not.toMatch(/AFK mode.*load `crewloop-hub`/);
    for (const { to } of outcomes.filter(({ to }) => to in crew.roles))
      expect(text(name)).toContain(`load \`${to}\``);
  }
});

test.each([
  ["engineer", /a failure that was there before.*does not block `built`/],
  ["reviewer", /can start a subagent, do not review it yourself/],
  ["shipper", /Bump only if `git log` shows that each change here bumps it/],
  ["shipper", /in a new file `specs\/living\/<area>\/<name>.md`/],
  ["shipper", /unless git ignores them or the project keeps specs out/],
  ["shipper", /`git merge-tree .*finds no conflict.*`git push/],
  ["shipper", /chose all the way.*no menu/],
  ["shipper", /"commit this" asks for no push/],
  ["shipper", /`mkdir -p specs\/archive`.*plain `mv`/],
  ["engineer", /formatter on your files, then its tests/],
  ["engineer", /each conflict.*loading `docs-writer` for those in docs/],
  ["reviewer", /tell it only to load `reviewer` and record a verdict/],
  ["crewloop-hub", /After "crewloop off", just do what is asked/],
])("what no contract can say is in the text of the %s: %s", (role, instruction) => {
  expect(text(role)).toMatch(instruction);
});

test("the first menu offers to go all the way, and says what that does", () => {
  expect(text("crewloop-hub")).toMatch(/2\. All the way .*pushes and opens a pull request.*no later menu/);
});

test.each([
  "git commit -m x",
  "/usr/bin/git -C app -c user.name=a commit",
  "git --no-pager push --force",
  "git branch -D old",
  "git switch -C main",
  "git checkout -f main",
  "npm publish",
  "npm --tag next publish",
  "pnpm -r --filter app publish",
  "cargo publish",
  "git tag v1.0.0",
  "git stash",
  "git remote set-url origin x",
  "gh -R a/b pr merge 3",
  "gh release create v1",
  "gh api --method=DELETE repos/a/b/git/refs/heads/x",
  "gh api repos/a/b/merges -fbase=main",
])("only the shipper may run %s", (command) => {
  expect(powerForCommand(crew, command.split(" "))).toMatchObject({ name: "git", only: ["shipper"] });
});

test.each([
  "git diff --stat",
  "git log --grep commit",
  "git branch --show-current",
  "git branch --list feat/*",
  "git tag --sort=-v:refname",
  "git stash list",
  "git remote -v",
  "gh pr view 3",
  "gh api repos/a/b",
  "gh api -X GET search/issues -f q=x",
  "npm test",
  "npm publish --dry-run",
  "git checkout -- a.js",
])("anyone may run %s", (command) => {
  expect(powerForCommand(crew, command.split(" "))).toBeUndefined();
});

test.each([
  ["specs/changes/001-x/.spec.yaml", "specs"],
  ["packages/app/package.json", "version"],
  ["README.md", "docs"],
  ["readme.md", "docs"],
  ["app/changelog.md", "docs"],
  ["Readme.de.md", "docs"],
  ["bin/changelog", "code"],
  ["src/cart/README", "docs"],
  ["docs/guide/cart.md", "docs"],
  ["src/README.test.ts", "code"],
  [".github/workflows/ci.yml", "code"],
])("%s belongs to %s", (path, power) => {
  expect(powerForPath(crew, path).name).toBe(power);
});
