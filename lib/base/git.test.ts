import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempTree } from "../testing/cli.ts";
import { queryGit, runGit, runGitSync } from "./git.ts";

test("git looks at the folder that it is given, and starts no monitor that the repository names", async () => {
  const cwd = tempTree({ "a.md": "" });
  runGitSync(["init"], { cwd });
  runGitSync(["add", "."], { cwd });
  runGitSync(["config", "core.fsmonitor", "touch ran;:"], { cwd });
  vi.stubEnv("GIT_DIR", tempTree());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(queryGit(["status", "-s"], { cwd }).stdout).toBe("A  a.md\n");
  expect(String((await runGit(["status", "-s"], { cwd })).stdout)).toBe("A  a.md\n");
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test.each([
  ["cat", { input: "x".repeat(100), maxBytes: 10 }],
  ["while echo; do sleep 0.1; done", { timeout: 200 }],
])("git that runs `%s` fails at its limit", async (command, limit) => {
  const { isOk } = await runGit(["-c", `alias.go=!${command}`, "go"], { cwd: tempTree(), ...limit });
  expect(isOk).toBe(false);
});

test("git that cannot be started says so", async () => {
  const cwd = tempTree();
  await expect(runGit(["status"], { cwd, env: { PATH: cwd } })).rejects.toThrow("git could not be started");
});
