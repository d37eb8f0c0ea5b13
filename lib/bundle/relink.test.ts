import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bundleSort, pathsOf, textsOf } from "../testing/bundle.ts";
import { tempTree } from "../testing/cli.ts";
import { skillText, withBody } from "../validate/example.ts";
import { validate } from "../validate/validate.ts";

const SHARED = { "a.md": "# Top\n", "a b.md": "", "é.md": "", "a(1).md": "", "a&b.md": "", "p.png": "" };

const LINKS = [
  ["[a](../a.md)", "[a](bundled/a.md)"],
  ['[a]( ../a.md#top "](../p.png)" )', '[a]( bundled/a.md#top "](../p.png)" )'],
  ["![p](../p.png?raw=1)", "![p](bundled/p.png?raw=1)"],
  ["[![../p.png](../p.png)](../p.png)", "[![../p.png](bundled/p.png)](bundled/p.png)"],
  ["[a][x]\n\n[x]:\n  ../a.md 'A'", "[a][x]\n\n[x]:\n  bundled/a.md 'A'"],
  ["> [a](\n> ../a.md)", "> [a](\n> bundled/a.md)"],
  [
    "<a href='../a.md#top'><img src=\"../p.png\"></a>",
    "<a href='bundled/a.md#top'><img src=\"bundled/p.png\"></a>",
  ],
  ["[a](../a%20b.md) [a](<../a b.md>)", "[a](bundled/a%20b.md) [a](<bundled/a b.md>)"],
  ["🙂 [é](../%c3%a9.md) [é](../é.md)", "🙂 [é](bundled/%c3%a9.md) [é](bundled/é.md)"],
  ["[a](../a(1).md) [a](../a\\(1\\).md)", "[a](bundled/a(1).md) [a](bundled/a\\(1\\).md)"],
  ["[a](../a&amp;b.md)", "[a](bundled/a&amp;b.md)"],
  ["[a]({baseDir}/../a.md)", "[a]({baseDir}/bundled/a.md)"],
  ["| x |\n|---|\n| [a](../a.md) |", "| x |\n|---|\n| [a](bundled/a.md) |"],
  ["Run `cat ../a.md`.", "Run `cat bundled/a.md`."],
  ...[
    "```\n[a](../a.md) `../a.md`\n```",
    "`[a](../a.md)`",
    "[a](https://example.com/../a.md)",
    "[a](../gone.md)",
  ].map((text) => [text, text]),
];

describe("rewriting", () => {
  test.each(LINKS)("%j", (before, after) => {
    expect(textsOf(bundleSort({ ...SHARED, ...withBody(before) }))["SKILL.md"]).toBe(
      skillText("sort", after),
    );
  });

  test("keeps every other byte, wherever the links stand and however lines end", () => {
    const filler = fc.constantFrom("整理 🙂", "# Title  ", "- item\t", "a ] ( b", "../a.md", "");
    const piece = fc.oneof(
      fc.constantFrom(...LINKS),
      filler.map((text) => [text, text]),
    );
    const property = fc.property(
      fc.array(piece),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      (pieces, end, bom) => {
        const text = (side) =>
          skillText("sort", pieces.map((pair) => pair[side]).join("\n\n")).replaceAll("\n", end);
        const bundle = bundleSort({ ...SHARED, "sort/SKILL.md": (bom ? "\uFEFF" : "") + text(0) });
        expect(textsOf(bundle)["SKILL.md"]).toBe(text(1));
      },
    );
    fc.assert(property, { seed: 5, numRuns: 60 });
  });
});

test("follows links from file to file, round a cycle and back into the skill", () => {
  const texts = textsOf(
    bundleSort({
      ...withBody("Read [notes](notes/n.md)."),
      "sort/notes/n.md": "[a](../../shared/a.md)",
      "shared/a.md": "[b](deep/b.md) [home](../sort/SKILL.md)",
      "shared/deep/b.md": "[a](../a.md) [n](../../sort/notes/n.md)",
      "shared/unlinked.md": "",
    }),
  );
  expect(texts).toEqual({
    "SKILL.md": skillText("sort", "Read [notes](notes/n.md)."),
    "notes/n.md": "[a](../bundled/shared/a.md)",
    "bundled/shared/a.md": "[b](deep/b.md) [home](../../SKILL.md)",
    "bundled/shared/deep/b.md": "[a](../a.md) [n](../../../notes/n.md)",
  });
});

test("keeps files of the same name apart, and out of a folder that the skill already has", () => {
  const bundle = bundleSort({
    ...withBody("[x](../x/a.md) [y](../y/a.md)"),
    "sort/Bundled/x/a.md": "own",
    "x/a.md": "x",
    "y/a.md": "y",
  });
  expect(textsOf(bundle)).toMatchObject({
    "Bundled/x/a.md": "own",
    "bundled-2/x/a.md": "x",
    "bundled-2/y/a.md": "y",
  });
});

test("takes a linked folder whole", () => {
  const bundle = bundleSort({ ...withBody("[all](../forms/)"), "forms/a.txt": "", "forms/.env": "" });
  expect(textsOf(bundle)).toEqual({
    "SKILL.md": skillText("sort", "[all](bundled/forms/)"),
    "bundled/forms/a.txt": "",
  });
});

test("a linked sibling and a nested skill become pages, and the result validates as one skill", () => {
  const texts = textsOf(
    bundleSort({
      ...withBody("[pay](../pay/SKILL.md) [pay](../pay/) [in](inner/SKILL.md)"),
      "sort/inner/SKILL.md": skillText("inner"),
      "pay/SKILL.md": skillText("pay", "Run `{baseDir}/scripts/pay.sh`. Any `SKILL.md` will do."),
      "pay/scripts/pay.sh": "",
    }),
  );
  expect(texts).toEqual({
    "SKILL.md": skillText(
      "sort",
      "[pay](bundled/pay/pay.skill.md) [pay](bundled/pay/pay.skill.md) [in](inner/inner.skill.md)",
    ),
    "inner/inner.skill.md": skillText("inner"),
    "bundled/pay/pay.skill.md": skillText(
      "pay",
      "Run `{baseDir}/bundled/pay/scripts/pay.sh`. Any `SKILL.md` will do.",
    ),
    "bundled/pay/scripts/pay.sh": "",
  });
  const output = tempTree(
    Object.fromEntries(Object.entries(texts).map(([path, text]) => [`sort/${path}`, text])),
  );
  expect(validate(output)).toEqual({ skills: 1, findings: [] });
});

test("a lowercase skill.md is renamed, along with the links to it", () => {
  const texts = textsOf(bundleSort({ "sort/skill.md": skillText("sort"), "sort/n.md": "[back](skill.md)" }));
  expect(texts).toEqual({ "SKILL.md": skillText("sort"), "n.md": "[back](SKILL.md)" });
});

test("a link that names the skill's old folder survives the new name", () => {
  const texts = textsOf(
    bundleSort({ "old/SKILL.md": skillText("sort", "[n](../old/n.md)"), "old/n.md": "" }),
  );
  expect(texts["SKILL.md"]).toBe(skillText("sort", "[n](n.md)"));
});

test("a symlinked file becomes a file, and brings what it links from its real place", () => {
  const bundle = bundleSort({
    "sort/SKILL.md": { symlink: "../my docs/sort.md" },
    "my docs/sort.md": skillText("sort", "[a](a.md)"),
    "my docs/a.md": "",
  });
  expect(pathsOf(bundle)).toEqual(["SKILL.md", "bundled/my docs/a.md"]);
  expect(textsOf(bundle)["SKILL.md"]).toBe(skillText("sort", "[a](bundled/my%20docs/a.md)"));
});
