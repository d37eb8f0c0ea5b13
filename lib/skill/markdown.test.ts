import { expect, test } from "vitest";
import { LIMITS } from "../base/limits.ts";
import { markdown } from "./markdown.ts";
import { readOutline } from "./outline.ts";

const textOf = (node) => node.value ?? node.children.map(textOf).join("");
const depthOf = (node) => 1 + Math.max(0, ...(node.children ?? []).map(depthOf));

const FLOODS = [
  ["quotes", ">".repeat(100_000)],
  ["lists", `${"- ".repeat(100_000)}a`],
  ["lists after a lone carriage return", `a\r${"1. ".repeat(100_000)}a`],
  ["indented lists", Array.from({ length: 500 }, (_, level) => `${"  ".repeat(level)}- a`).join("\n")],
  ["footnotes", "[^a]: > ".repeat(10_000)],
  ["emphasis marks", "*a_ ".repeat(100_000)],
  ["one word of addresses", "www.a_".repeat(100_000)],
];

test.each(FLOODS)("a flood of %s is reported, and the links around it are still found", (_, flood) => {
  const { excess, links } = readOutline(`[a](a_1.md)\n\n${flood}\n\n[b](b.md)`, 0);
  expect(excess?.reason).toContain("limit");
  expect(links.map(({ url }) => url)).toEqual(["a_1.md", "b.md"]);
});

test.each(FLOODS)("a flood of %s in a code block is within the limits, and comes back whole", (_, flood) => {
  for (const fence of ["```", "~~~"]) {
    const root = markdown.parse(`*a*\n${fence}\n${flood}\n${fence}\n[b](b.md)`);
    expect(root.data?.excess).toBeUndefined();
    expect(root.children).toMatchObject([
      { children: [{ type: "emphasis" }] },
      { type: "code", value: flood },
      { children: [{ url: "b.md" }] },
    ]);
  }
});

const minified = JSON.stringify(
  Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`user_id_${n}`, n])),
);

test.each([
  ["nesting at the limit", `${">".repeat(LIMITS.nesting)} a`],
  ["minified JSON in backticks", `Send \`${minified}\`.`],
  ["minified JSON in an indented block", `Send:\n\n    ${minified}`],
  ["minified JSON in a fence in a quoted list", `> 1. \`\`\`json\n>    ${minified}\n>    \`\`\``],
  ["minified JSON in a comment", `<!-- ${minified} -->`],
  ["a long rule", "-".repeat(5000)],
  ["an embedded image", `![a](data:image/png;base64,${"iVBORw0K+/".repeat(50_000)})`],
  ["much emphasis in many paragraphs", "*a* _b_\n\n".repeat(10_000)],
])("%s is within the limits", (_, body) => {
  expect(markdown.parse(body).data?.excess).toBeUndefined();
});

test("deeply nested emphasis gives a tree that can be walked by recursion", () => {
  const root = markdown.parse(`${"*a ".repeat(5000)}core${" a*".repeat(5000)}`);
  expect(depthOf(root)).toBeLessThan(4 * LIMITS.nesting);
  expect(textOf(root)).toContain("core");
});

test("prose past a limit loses no character", () => {
  expect(textOf(markdown.parse(minified))).toBe(minified);
});
