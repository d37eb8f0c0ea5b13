import { parseYaml } from "../base/yaml.ts";
import type { Contract } from "../crew/contract.generated.ts";
import type { CrewFile } from "../crew/crew.generated.ts";
import { type Crew, compileCrew } from "../crew/crew.ts";

const CREW = `version: 1
name: sample
entry: [plan, build, debug]
interactive: false
facts:
  planned: { description: A plan is written., evidence: { file: "plans/*.md" } }
  isolated: The work has its own worktree.
  reviewed: A review found nothing to fix.
  tested: A test failed first and now passes.
powers:
  plans: { write: ["plans/**"] }
  code: { write: ["**"] }
  git: { run: [git push] }
`;

const CONTRACTS = {
  guide: `kind: always
outcomes:
  new: { to: plan, when: Something is to be built }
  bug: { to: debug, when: Something is broken }`,
  plan: `kind: core
may: [plans]
outcomes:
  written: { to: build, when: The plan is written, gives: [planned] }`,
  build: `kind: core
needs: [planned]
may: [code]
outcomes:
  built: { to: finish, when: Every task is done, needs: [isolated, reviewed] }
  unclear: { to: plan, when: The plan has a gap, limit: 1 }`,
  finish: `kind: core
needs: [isolated, reviewed]
may: [git]
outcomes:
  pushed: { to: done, when: The branch is pushed }
  next: { to: plan, when: The user has another task, voids: [planned, isolated, reviewed], manual: true }`,
  worktree: `kind: supporting
invokedBy: [build]
outcomes:
  ready: { to: invoker, when: The worktree exists, gives: [isolated] }`,
  review: `kind: supporting
invokedBy: [build]
outcomes:
  clean: { to: invoker, when: Nothing needs a fix, gives: [reviewed] }
  findings: { to: invoker, when: Something needs a fix }`,
  debug: `kind: supporting
invokedBy: [build]
outcomes:
  fixed: { to: invoker, when: The cause is fixed, needs: [tested], voids: [tested] }`,
  "test-first": `kind: supporting
invokedBy: [debug]
may: [code]
outcomes:
  green: { to: invoker, when: The new test passes, gives: [tested], voids: [reviewed] }`,
};

/** A crew with required calls, nested calls, three entries, a skill that is always loaded, and no menus. */
export const sampleCrew: Crew = compileCrew(
  parseYaml(CREW).data as CrewFile,
  new Map(Object.entries(CONTRACTS).map(([name, text]) => [name, parseYaml(text).data as Contract])),
);

/** The same crew as files, before its hand-off text is generated. */
export const SAMPLE_CREW_FILES: Record<string, string> = Object.fromEntries([
  ["references/crew.yaml", CREW],
  ...Object.entries(CONTRACTS).flatMap(([name, text]) => [
    [`skills/${name}/contract.yaml`, `${text}\n`],
    [
      `skills/${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: Use when it is time to ${name}.\n---\n\nDo it well.\n`,
    ],
  ]),
]);
