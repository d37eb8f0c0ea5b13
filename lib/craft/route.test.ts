import { join } from "node:path";
import { expect, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { SAMPLE_CREW_FILES } from "../testing/sample-crew.ts";
import { rolePrompt } from "./prompts.ts";
import { Route } from "./route.ts";

function routeOf(changes = {}) {
  const crew = `${SAMPLE_CREW_FILES["references/crew.yaml"]}craft: { build: plan, review: build, ship: finish }\n`;
  const project = tempTree({ ...SAMPLE_CREW_FILES, "references/crew.yaml": crew, ...changes });
  return new Route(project, join(project, "prd.json"));
}

test("required and nested calls are part of their caller's step", () => {
  const route = routeOf({
    "skills/build/contract.yaml": SAMPLE_CREW_FILES["skills/build/contract.yaml"].replace("[code]", "[]"),
  });
  const prompt = rolePrompt(route, route.review, [], []);
  expect(prompt).toContain("# Supporting role: test-first");
  expect(prompt).toContain("`built`: Every task is done. First do the part of worktree, until this is true:");
  expect(route.powersWithin(route.review)).toEqual(new Set(["code"]));
  const { run } = route.take(route.start, route.build.outcomes[0]);
  expect(route.take(run, route.review.outcomes[0])).toMatchObject({ run: { role: "finish" }, unmet: [] });
});

test("a crew whose shipper must make calls is refused, as no agent runs that role", () => {
  const finish = "kind: core\noutcomes:\n  pushed: { to: done, when: It is pushed, needs: [reviewed] }\n";
  expect(() => routeOf({ "skills/finish/contract.yaml": finish })).toThrow(/would skip them/);
});
