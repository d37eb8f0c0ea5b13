import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { rules } from "./rules/index.generated.ts";
import { validate } from "./validate.ts";

const asWindowsSavesThem = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [
      path,
      typeof text === "string" ? text.replace(/\r?\n/g, "\r\n") : text,
    ]),
  );

describe.each(rules)("$id", (rule) => {
  const examples = rule.examples();

  test("has an example that fails and one that passes", () => {
    expect(new Set(examples.map(({ findings }) => findings.length > 0))).toEqual(new Set([true, false]));
  });

  describe.each([
    ["as written", (files) => files],
    ["with CRLF", asWindowsSavesThem],
  ])("%s", (_, save) => {
    test.each(examples)("$title", ({ files, findings, alsoFinds = [], fixed = {}, strict, agents }) => {
      const options = { cwd: tempTree(save(files)), strict, agents };
      const found = validate(".", options).findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`);
      expect(found.sort()).toEqual([...findings.map((place) => `${rule.id} ${place}`), ...alsoFinds].sort());

      const repaired = validate(".", { ...options, fix: true }).fixed;
      const texts = Object.fromEntries(
        repaired.map((file) => [file, readFileSync(join(options.cwd, file), "utf8")]),
      );
      expect(texts).toEqual(save(fixed));
      expect(validate(".", { ...options, fix: true }).fixed).toEqual([]);
    });
  });
});
