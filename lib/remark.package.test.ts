import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { writeTree } from "./base/file-tree.ts";
import { packageRoot } from "./base/package.ts";
import { runAsUser } from "./testing/package.ts";
import { skillText } from "./validate/example.ts";

const { project } = inject("packed");
const tool = (path) => join(packageRoot, "node_modules", path);

test("remark-cli reports a skill's findings, and keeps its frontmatter", () => {
  const cwd = join(project, "remark-cli");
  const clean = skillText("count");
  writeTree(cwd, {
    ".remarkrc.json": JSON.stringify({ plugins: [tool("remark-frontmatter/index.js"), "crewloop/remark"] }),
    "README.md": "[Gone](gone.md)\n",
    "sort/SKILL.md": skillText("sort", "See [the list](list.md)."),
    "count/SKILL.md": clean,
  });
  const remark = (...args) =>
    spawnSync(process.execPath, [tool("remark-cli/cli.js"), "--no-color", ...args], {
      cwd,
      encoding: "utf8",
    });

  const { status, stderr } = remark(".", "--verbose");
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /sort.SKILL\.md\n6:\d+-6:\d+ error .*list\.md.* link\/missing-file crewloop\n.*\[note\]/s,
  );
  expect(stderr).toContain("README.md: no issues found");
  expect(remark("count", "--output", "--frail").status).toBe(0);
  expect(readFileSync(join(cwd, "count/SKILL.md"), "utf8")).toBe(clean);
});

test("its types fit unified's", () => {
  const folder = join(project, "remark-types");
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: false, module: "nodenext", types: [] };
  writeTree(folder, {
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }),
    "node_modules/.keep": "",
    "main.ts": `import type { PluginOptions } from "crewloop/docusaurus";
      import crewloop from "crewloop/remark";
      import { type PluggableList, unified } from "unified";
      unified().use(crewloop).use(crewloop, { strict: true });
      // @ts-expect-error: there is no such option.
      unified().use(crewloop, { fix: true });
      export const forSite = (remarkPlugins: PluggableList): PluginOptions => ({ remarkPlugins });`,
  });
  symlinkSync(tool("unified"), join(folder, "node_modules/unified"), "junction");
  runAsUser(folder, [process.execPath, tool("typescript/bin/tsc")]);
});
