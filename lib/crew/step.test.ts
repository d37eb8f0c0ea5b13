import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { SAMPLE_CREW_FILES, sampleCrew } from "../testing/sample-crew.ts";
import { validate } from "../validate/validate.ts";
import { flowGraph } from "./graph.ts";
import { toMermaid } from "./mermaid.ts";
import { callStack, movesFrom, step } from "./step.ts";

/** The last step of a run that starts at the first name. Each later name is an outcome or a call. */
const walk = (names) =>
  names.split(" ").reduce((last, name) => {
    const move = movesFrom(sampleCrew, last?.run).find((each) => each.name === name);
    return step(sampleCrew, last?.run, move);
  }, undefined);

function check(path = "references/crew.yaml", from = "", to = "") {
  const cwd = tempTree({ ...SAMPLE_CREW_FILES, [path]: SAMPLE_CREW_FILES[path].replace(from, to) });
  const findings = validate(".", { cwd, fix: true }).findings.filter(({ rule }) => rule.startsWith("flow/"));
  return { findings, text: (role) => readFileSync(join(cwd, `skills/${role}/SKILL.md`), "utf8") };
}

test("an outcome is closed until the calls that it requires have returned, in either order", () => {
  expect(walk("build built").blockedBy).toEqual(["isolated", "reviewed"]);
  expect(walk("build worktree ready review findings built").blockedBy).toEqual(["reviewed"]);
  for (const calls of ["worktree ready review clean", "review clean worktree ready"]) {
    expect(walk(`build ${calls} built`)).toEqual({
      run: expect.objectContaining({ role: "finish" }),
      unmet: [],
    });
  }
  expect(walk("build worktree ready review clean debug test-first green fixed built").blockedBy).toEqual([
    "reviewed",
  ]);
});

test("a helper returns to whoever called it, and ends a run that started at it", () => {
  expect(callStack(walk("build debug test-first").run)).toEqual(["test-first", "debug", "build"]);
  expect(callStack(walk("build debug test-first green").run)).toEqual(["debug", "build"]);
  expect(callStack(walk("build debug test-first green fixed").run)).toEqual(["build"]);
  expect(callStack(walk("debug test-first green fixed").run)).toEqual(["done"]);
});

test("a new task has fresh limits, but a limited hand-off to an entry stays counted", () => {
  expect(walk("build unclear written unclear").needsPerson).toBe("limit");
  const again = "build unclear written worktree ready review clean built next written unclear";
  expect(walk(again).needsPerson).toBeUndefined();
});

test("the crew is valid, and its text names its required calls but no menu or AFK mode", () => {
  const { findings, text } = check();
  expect(findings).toEqual([]);
  for (const role of Object.keys(sampleCrew.roles)) expect(text(role)).not.toMatch(/menu|AFK/i);
  expect(text("build")).toContain(
    "**You must call** these before `built`, until all of this is true:\n\n- `worktree`: The work has its own worktree.\n- `review`: A review found nothing to fix.\n",
  );
  expect(text("debug")).toContain("resume as `build`; if you were not called, stop");
  expect(text("guide")).toContain("| Something is broken | `debug` |");
  expect(text("guide")).not.toContain("You may not");
  expect(toMermaid(flowGraph(sampleCrew)).match(/\|"required"\|/g)).toHaveLength(3);
});

test("a finding's run includes the calls that it had to make", () => {
  expect(check("skills/build/contract.yaml", "isolated, reviewed", "isolated").findings).toMatchObject([
    {
      message: "A run can enter `finish` without `reviewed`.",
      steps: [
        "start at build (gains planned)",
        "build calls worktree",
        "worktree: ready → back to build (gains isolated)",
        "build: built → finish",
      ],
    },
  ]);
});

test.each([
  ["references/crew.yaml", /, evidence: \{.*?\}/, "", "flow/unmet-need", /give `planned` `evidence`/],
  ["references/crew.yaml", '["**"]', '["**"], voids: [tested]', undefined, undefined],
  [
    "references/crew.yaml",
    '["**"]',
    '["**"], voids: [reviewed]',
    "flow/closed-outcome",
    /`code` voids `reviewed`/,
  ],
  [
    "references/crew.yaml",
    "[plan, build, debug]",
    "[debug, build, plan]",
    "flow/wrong-kind",
    /Name a core role/,
  ],
  ["skills/debug/contract.yaml", "voids: [tested]", "gives: [isolated, planned]", undefined, undefined],
  [
    "skills/review/contract.yaml",
    "[reviewed]",
    "[reviewed, planned]",
    "flow/closed-outcome",
    /Add `planned`/,
  ],
  ["skills/build/contract.yaml", "reviewed]", "reviewed, reviewd]", "flow/unknown-fact", /`?reviewed/],
  ["skills/review/contract.yaml", "[build]", "[build, review]", "flow/wrong-kind", /Remove this caller/],
  ["skills/plan/contract.yaml", "to: build", "to: guide", "flow/wrong-kind", /only points to entry roles/],
])("in %s, %s becomes %s", (path, from, to, rule, help) => {
  const expected = rule ? [{ rule, help: expect.stringMatching(help) }] : [];
  expect(check(path, from, to).findings).toMatchObject(expected);
});
