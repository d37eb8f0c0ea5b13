import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { tempTree } from "../../testing/cli.ts";
import { runAsUser } from "../../testing/package.ts";

const { project } = inject("packed");
const installed = join(project, "node_modules/crewloop");

test("installed from its tarball, the workspace keeps a memory across a restart", () => {
  const environment = ["env", `CREWLOOP_HOME=${tempTree()}`, "CREWLOOP_DASHBOARD_PORT=0"];
  const workspace = (...args) =>
    runAsUser(project, [
      ...environment,
      process.execPath,
      join(installed, "dist/cli/main.cjs"),
      "workspace",
      ...args,
    ]);
  onTestFinished(() => void workspace("stop"));
  workspace("memory", "save", "Exports stay CSV");
  workspace("stop");
  expect(workspace("memory", "search", "export")).toContain("Exports stay CSV");
});

test("the extension that Pi is pointed to is in the package", () => {
  const { pi } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  expect(readFileSync(join(installed, pi.extensions[0]), "utf8")).toContain("crew_task_context");
});
