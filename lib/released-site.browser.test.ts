// Apart from released-data.test.ts, because it builds a site.

import { expect, test } from "vitest";
import { runCli } from "./testing/cli.ts";
import { skillText } from "./testing/install.ts";
import { releasedMachine } from "./testing/released.ts";

test("a site from the released version is replaced, and what was added beside it stays", () => {
  const machine = releasedMachine("site");
  machine.write({
    "project/skills/gamma/SKILL.md": skillText("gamma"),
    "project/build/CNAME": "example.com",
  });
  const options = { cwd: machine.path("project"), env: machine.env, timeout: 280_000 };
  const { status, stderr } = runCli(["site", "build", "skills"], options);
  expect(status, stderr).toBe(0);
  const site = machine.snapshot("project/build");
  expect(site["skills/gamma/index.html"]).toContain("gamma");
  expect(Object.keys(site).filter((path) => /alpha|beta/.test(path))).toEqual([]);
  expect(site.CNAME).toBe("example.com");
}, 300_000);
