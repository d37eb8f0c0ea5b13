import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { cliPath, tempTree } from "../testing/cli.ts";

/** Starts a run whose report is many times what a pipe holds. */
function startLongReport(...nodeFlags) {
  const keys = Array.from({ length: 3000 }, (_, index) => `clé-${index}: x\n`).join("");
  const cwd = tempTree({ "sort/SKILL.md": `---\nname: sort\ndescription: Sorts.\n${keys}---\n` });
  return spawn(process.execPath, [...nodeFlags, cliPath, "validate", "--strict", "--format", "json"], {
    cwd,
  });
}

test.each([
  ["blocks", []],
  ["does not block", ["--import", "data:text/javascript,process.stdout"]],
])("a slow reader gets the whole report through a pipe that %s", async (_, flags) => {
  const { stdout } = startLongReport(...flags);
  await once(stdout, "readable");
  await setTimeout(100);
  const { findings } = JSON.parse(await text(stdout));
  expect(findings.filter(({ rule }) => rule === "spec/extra-key")).toHaveLength(3000);
});

test("a reader that stops early causes no error, and the exit status stands", async () => {
  const child = startLongReport();
  child.stdout.once("data", () => child.stdout.destroy());
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect({ stderr, status }).toEqual({ stderr: "", status: 1 });
});
