import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadCrew } from "../crew/load.ts";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText } from "../validate/example.ts";
import { validate } from "../validate/validate.ts";
import { adopt } from "./adopt.ts";

const skills = (bodies, folder = "skills/") =>
  Object.fromEntries(
    Object.entries(bodies).map(([name, body]) => [`${folder}${name}/SKILL.md`, skillText(name, body)]),
  );

const BAKERY = {
  ...skills({
    "pick-recipe": "Ask what they like.\n\n## Next step\n\nInvoke the mix-dough skill.",
    "mix-dough": [
      "1. Ensure a clean bench: use\n   bakery:clean-bench first.",
      "2. If it is too wet, run `/fix-dough`.",
      "3. Never use `sell-bread` on raw dough.",
      "",
      "```\nuse `sell-bread`\n```",
      "",
      "Then hand off to `bake`.",
    ].join("\n"),
    bake: "Bake it. If it is raw inside, go back to `mix-dough`.",
    "clean-bench": "Wipe it. Use bake paper.",
    "fix-dough": "You must use the `weigh` skill.",
    weigh: "Weigh it.",
    "sell-bread": "For example, use `bake`.",
  }),
  "skills/guide/SKILL.md":
    "---\nname: guide\ndescription: Use when starting any conversation.\n---\n\n- New loaf? → `pick-recipe`\n- Bad dough → `fix-dough`\n",
};

const guessesOf = ({ roles }) =>
  roles
    .flatMap(({ out }) =>
      out.map(({ from, kind, to, isRequired }) => `${from} ${kind}${isRequired ? "!" : ""} ${to}`),
    )
    .sort();

test.each([
  ["as written", (text) => text],
  ["with CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("drafts a crew that validates, %s", (_, save) => {
  const files = Object.fromEntries(Object.entries(BAKERY).map(([path, text]) => [path, save(text)]));
  const cwd = tempTree(files);
  const read = (path) => readFileSync(join(cwd, path), "utf8");
  const draft = adopt(join(cwd, "skills"));
  expect(guessesOf(draft)).toEqual([
    "bake hand-off mix-dough",
    "fix-dough call! weigh",
    "guide start fix-dough",
    "guide start pick-recipe",
    "mix-dough call fix-dough",
    "mix-dough call! clean-bench",
    "mix-dough hand-off! bake",
    "pick-recipe hand-off! mix-dough",
  ]);
  expect(draft).toMatchObject({
    entry: ["pick-recipe", "fix-dough"],
    plain: ["sell-bread"],
    decisions: [{ question: expect.stringMatching(/How often may `bake`/) }],
  });
  expect(read("skills/bake/contract.yaml")).toContain(
    "  # guess: bake/SKILL.md:6: Bake it. If it is raw inside, go back to `mix-dough`.\n  to-mix-dough: { to: mix-dough, when: It is raw inside, limit: 3 }\n",
  );
  for (const [path, text] of Object.entries(files)) expect(read(path)).toBe(text);
  expect(validate(".", { cwd, fix: true }).findings.filter(({ rule }) => rule.startsWith("flow/"))).toEqual(
    [],
  );
  expect(loadCrew(cwd)).toMatchObject({
    name: "bakery",
    roles: { guide: { outcomes: [{ when: "New loaf" }, {}] } },
  });
});

test("any prose gives a draft with no error", () => {
  const names = ["a-1", "b-2", "c-3", "d-4", "null"];
  const forms = [
    "Use `X`.",
    "If it: {fails} #, run `X`.",
    "Hand off to `X`.",
    "If so, hand off to `X`.",
    "Use `X` instead of this.",
  ];
  const line = fc
    .tuple(fc.constantFrom(...forms), fc.constantFrom(...names))
    .map(([form, name]) => form.replace("X", name));
  const bodies = fc.tuple(...names.map(() => fc.array(line, { maxLength: 3 })));
  const property = fc.property(bodies, (lines) => {
    const files = skills(Object.fromEntries(names.map((name, at) => [name, lines[at].join("\n\n")])));
    const cwd = tempTree({ ...files, ...skills({ first: "Use `a-1`." }) });
    adopt(cwd);
    const { findings } = validate(".", { cwd, fix: true });
    expect(findings.filter(({ rule, severity }) => rule.startsWith("flow/") && severity === "error")).toEqual(
      [],
    );
  });
  fc.assert(property, { seed: 16, numRuns: 60 });
});

test("the command keeps a contract that exists, says what is wrong with it, and does not run twice", () => {
  const own = "kind: core\noutcomes:\n  baked: { to: nobody, when: It is brown }\n";
  const cwd = tempTree({ ...BAKERY, "skills/bake/contract.yaml": own });
  expect(runCli(["adopt"], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(
      /kept +skills\/bake\/contract\.yaml[\s\S]*Decide: There is no role `nobody`/,
    ),
  });
  expect(readFileSync(join(cwd, "skills/bake/contract.yaml"), "utf8")).toBe(own);
  expect(runCli(["adopt"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("a crew already"),
  });
});

test.each([
  [skills({ one: "Alone.", two: "Alone too." }), /nothing to draft/],
  [{ ...skills({ one: "" }, "a/skills/"), ...skills({ two: "" }, "b/skills/") }, /2 sets of skills/],
  [{ ...skills({ one: "" }), ...skills({ one: "" }, "skills/old/") }, /both named one/],
])("explains a folder that it cannot draft: %#", (files, message) => {
  expect(() => adopt(tempTree(files))).toThrow(message);
});

test("skills with no skills/ folder get their crew file beside them", () => {
  const cwd = tempTree(skills({ one: "Hand off to `two`.", two: "Finish." }, ""));
  adopt(cwd);
  expect(loadCrew(cwd).roles.one.outcomes).toMatchObject([{ to: "two" }]);
});

test("a skill's other pages add routes, and neither they nor one case in a list require a call", () => {
  const cwd = tempTree({
    ...skills({
      bake: "See [the end](references/end.md).\n\n- **Too wet** — it sticks. Invoke the `fix-dough` skill.",
      "fix-dough": "Add flour.",
      weigh: "Weigh it.",
    }),
    "skills/bake/references/end.md": "Invoke the `weigh` skill.\n",
  });
  expect(guessesOf(adopt(cwd))).toEqual(["bake call fix-dough", "bake call weigh"]);
  expect(readFileSync(join(cwd, "skills/weigh/contract.yaml"), "utf8")).toContain("bake/references/end.md:1");
  expect(validate(".", { cwd, fix: true }).findings).toEqual([]);
});

test("a SKILL.md decides between a call and a hand-off, whatever other pages say", () => {
  const cwd = tempTree({
    ...skills({ bake: "Invoke the `weigh` skill.", mix: "See [more](more.md).", weigh: "Weigh it." }),
    "skills/mix/more.md": "Hand off to `weigh`.\n",
  });
  expect(guessesOf(adopt(cwd))).toEqual(["bake call! weigh", "mix call weigh"]);
});

test.each([
  ["- No automatic handoff to `sell`.", []],
  ["**Always:** do **not** skip the cooling and go straight to `sell`.", []],
  ["Do not also start the oven or load `sell` directly.", []],
  ["Do not wait for it to cool, and hand off to `sell`.", ["bake hand-off! sell"]],
  ["If no dough is left, hand off to `sell`.", ["bake hand-off sell"]],
])("%j gives %j", (text, guesses) => {
  const cwd = tempTree(skills({ mix: "Hand off to `bake`.", bake: text, sell: "Sell it." }));
  expect(guessesOf(adopt(cwd))).toEqual([...guesses, "mix hand-off! bake"]);
});
