import { join } from "node:path";
import { expect, test } from "vitest";
import { agentById, agents } from "../agents/registry.ts";
import { bundleSort, bundlesIn } from "../testing/bundle.ts";
import { tempTree } from "../testing/cli.ts";
import { skillText, withFrontmatter, withKeys } from "../validate/example.ts";
import { rules } from "../validate/rules/index.generated.ts";
import { validate } from "../validate/validate.ts";
import { refusals, uploadRefusals } from "./check.ts";

const drops = (findings) =>
  findings.flatMap(({ rule, droppedBy = [] }) => droppedBy.map((id) => `${rule} ${id}`)).sort();

test("agrees with validating the written output, on the examples of every rule", () => {
  const trees = rules.flatMap((rule) => rule.examples().map(({ files }) => files));
  const withSkills = trees.filter((tree) => Object.keys(tree).some((path) => /skill\.md$/i.test(path)));
  let refused = 0;
  for (const bundle of withSkills.flatMap((tree) => bundlesIn(tempTree(tree)))) {
    if (bundle.fault || bundle.leaks.length > 0) continue;
    const output = bundle.files.map(({ path, content }) => [
      join(".claude/skills", bundle.name, path),
      content,
    ]);
    const found = drops(validate(tempTree(Object.fromEntries(output))).findings);
    const said = drops(agents.flatMap((agent) => refusals(bundle, agent)));
    expect(said.filter((drop) => !/^frontmatter\/(?:unclosed|not-yaml)/.test(drop))).toEqual(found);
    refused += Number(found.length > 0);
  }
  expect(refused).toBeGreaterThan(0);
});

test("neither a comment nor a config file silences a refusal", () => {
  const bundle = bundleSort({
    ...withFrontmatter("# crewloop-disable-file", "name: sort", "description: Use when: untidy"),
    "crewloop.config.yaml": "version: 1\nrules: { frontmatter/syntax: off }\n",
  });
  expect(refusals(bundle, agentById("pi"))).toMatchObject([
    { rule: "frontmatter/syntax", line: 4, droppedBy: ["pi"] },
  ]);
  expect(refusals(bundle, agentById("claude"))).toEqual([]);
});

test.each([
  ["never closes its frontmatter", "---\nname: sort\n", "frontmatter/unclosed"],
  ["is not UTF-8", Buffer.from(skillText("sort", "crème"), "latin1"), "bundle/refused"],
])("refuses a skill that %s", (_, text, rule) => {
  expect(refusals(bundleSort({ "sort/SKILL.md": text }), agentById("codex"))).toMatchObject([{ rule }]);
});

test("knows what Claude's upload refuses", () => {
  const why = (tree) => uploadRefusals(bundleSort(tree)).map(({ rule }) => rule);
  expect(why(withKeys("license: MIT"))).toEqual([]);
  expect(why(withKeys("model: small"))).toEqual(["spec/extra-key"]);
  expect(why(withFrontmatter("name: sort", "description: For <shop>."))).toEqual([
    "portability/angle-brackets",
  ]);
  const [reserved] = bundlesIn(tempTree({ "claude-sort/SKILL.md": skillText("claude-sort") }));
  expect(uploadRefusals(reserved)).toMatchObject([{ rule: "portability/reserved-word" }]);
  const big = Buffer.alloc(16 * 2 ** 20);
  const files = [1, 2].map((number) => ({ path: `${number}.bin`, content: big }));
  expect(uploadRefusals({ ...bundleSort(withKeys()), files })).toMatchObject([
    { rule: "portability/upload-size", message: expect.stringContaining("32 MB") },
  ]);
});
