import { expect, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { fixText, validate, validateText } from "../validate/validate.ts";

const skill = (closer, end = "\n") =>
  ["---", "name: sort", "description: Sorts a list.", closer, "[a](gone.md)", "", "---", "End.", ""].join(
    end,
  );
const found = (root) => validate(root).findings.map(({ rule, line }) => `${rule}:${line}`);

test.each(["----", "-------- ", "---\u00a0", "---\u3000", "--- # end", "---x"])(
  "frontmatter closed by %j is an error, and the text below it is checked",
  (closer) => {
    for (const end of ["\n", "\r\n"]) {
      const root = tempTree({ "sort/SKILL.md": skill(closer, end) });
      expect(found(root)).toEqual(["frontmatter/unclosed:4", "link/missing-file:5"]);
    }
  },
);

test("--fix trims a closing line only where no text would go", () => {
  expect(fixText(skill("----\u00a0", "\r\n"))).toBe(skill("---", "\r\n"));
  expect(fixText(skill("--- # end"))).toBe(skill("--- # end"));
});

test("a reference file is split in the same place", () => {
  const root = tempTree({
    "sort/SKILL.md": skill("---"),
    "sort/gone.md": skill("----").replace("gone", "lost"),
  });
  expect(found(root)).toEqual(["link/missing-file:5"]);
});

test.each(["---\n---\n", "---\n# A comment\n---", "--- \r\n---\t\r\n"])("%j is empty frontmatter", (text) => {
  expect(new Set(validateText(text).map(({ rule }) => rule))).toEqual(new Set(["spec/required-key"]));
});

test.each(["js", " javascript", "\u00a0js", "\rjs"])("a block that opens with ---%j is never run", (name) => {
  const text = `---${name}\n{ name: (globalThis.wasRun = true) }\n---\n`;
  expect(validateText(text)).toMatchObject([{ severity: "error", line: 1 }]);
  expect(globalThis.wasRun).toBeUndefined();
});
