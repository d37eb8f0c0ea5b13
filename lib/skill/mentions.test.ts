import { relative } from "node:path";
import { expect, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { loadCollection } from "./collection.ts";
import { mentionGraph } from "./mentions.ts";

function edges(bodies) {
  const files = Object.entries(bodies).map(([dir, body]) => [
    `${dir}/SKILL.md`,
    `---\nname: ${dir.split("/").at(-1)}\ndescription: A skill.\n---\n\n${body}\n`,
  ]);
  const root = tempTree(Object.fromEntries(files));
  const show = ({ dir }) => relative(root, dir).replaceAll("\\", "/");
  return [...mentionGraph(loadCollection(root).skills)].flatMap(([from, targets]) =>
    targets.map((to) => `${show(from)} > ${show(to)}`),
  );
}

test.each([
  ["Next comes `pack-bags`.", "pack-bags"],
  ["Next comes **pack-bags**.", "pack-bags"],
  ["Use the pack-bags skill.", "pack-bags"],
  ["Run `/pack-bags now`.", "pack-bags"],
  ["See shop:pack-bags.", "pack-bags"],
  ["See [packing](../pack-bags/SKILL.md#steps).", "pack-bags"],
  ["Use the pay skill.", "pay"],
  ["Skill: `pay`", "pay"],
  ["Hand off to **pay**.", "pay"],
  ["Run /pay.", "pay"],
  ["使用 `pay` 技能。", "pay"],
])("%s is a mention", (body, target) => {
  expect(edges({ sort: body, "pack-bags": "", pay: "" })).toEqual([`sort > ${target}`]);
});

test.each([
  "Then pay at the till.",
  "Set `pay` to **pay**.",
  "Open src/pay, `pack-bags.js` or https://example.com/pay.",
  "```sh\nrun /pay\n```",
  "This is the sort skill.",
])("%s is not", (body) => {
  expect(edges({ sort: body, "pack-bags": "", pay: "" })).toEqual([]);
});

test("a name in several skill sets resolves within the same set", () => {
  const body = "Use the pay skill.";
  expect(edges({ "ja/sort": body, "ja/pay": "", "skills/sort": body, "skills/pay": "" })).toEqual([
    "ja/sort > ja/pay",
    "skills/sort > skills/pay",
  ]);
});
