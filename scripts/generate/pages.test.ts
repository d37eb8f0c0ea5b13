import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "../../lib/base/package.ts";
import { runCli, tempTree } from "../../lib/testing/cli.ts";
import { referencePages } from "./pages.ts";

test.each([...referencePages()])("%s is up to date (npm run generate)", (path, text) => {
  expect(readFileSync(join(packageRoot, path), "utf8")).toBe(text);
});

test("the finding in the README is what the command prints", () => {
  const skill = "---\nname: deploy\ndescription: Use when: the user asks to deploy\n---\n";
  const { stdout } = runCli(["validate"], { cwd: tempTree({ "skills/deploy/SKILL.md": skill }) });
  expect(readFileSync(join(packageRoot, "README.md"), "utf8")).toContain(
    `$ crewloop validate\n${stdout}\`\`\``,
  );
});
