import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText } from "../validate/example.ts";

const minified = JSON.stringify(
  Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`user_id_${n}`, n])),
);
const LINK = "See [the aisles](../shared/aisles.md).";
const pack = (files) => {
  const cwd = tempTree({ "shared/aisles.md": "Dairy", "sort/SKILL.md": skillText("sort"), ...files });
  return { cwd, ...runCli(["pack"], { cwd }) };
};

test.each([
  ["minified JSON in a code block", `\`\`\`json\n${minified}\n\`\`\``],
  ["prose that is past a limit", ">".repeat(200)],
])("a link below %s is packed with its target", (_, text) => {
  const { cwd, status } = pack({ "sort/SKILL.md": skillText("sort", `${text}\n\n${LINK}`) });
  expect(status).toBe(0);
  expect(readFileSync(join(cwd, "packed/plugin/skills/sort/bundled/shared/aisles.md"), "utf8")).toBe("Dairy");
});

test.each([
  ["is not UTF-8 text", (text) => Buffer.from(`crème ${text}`, "latin1")],
  ["is not UTF-8 text", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["is over the limit of 2 MiB", (text) => "word ".repeat(500_000) + text],
])("a page that %s is named, and refused if it leads out of the skill", (reason, save) => {
  expect(pack({ "sort/notes.md": save("Plain.") })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`did not check the links in notes.md, which ${reason}`),
  });
  expect(pack({ "sort/notes.md": save(LINK) })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`notes.md ${reason}`),
  });
});
