// Vitest's global setup. Many tests run the built command, which must never be older than the source.

import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { TestProject } from "vitest/node";
import { sourceFiles } from "./sources.ts";

/** Holds the digest of the sources that `dist` was built from. */
export const BUILT_FROM = "dist/.built-from";

export function digestSources(): string {
  const hash = createHash("sha256");
  const sources = ["lib", "scripts"].flatMap((folder) =>
    sourceFiles(folder, /\.(?:tsx?|json|css|html|svg)$/),
  );
  for (const path of [...sources, "package.json", "package-lock.json"])
    hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}

export default function setup(project: TestProject): void {
  buildIfStale();
  project.onTestsRerun(buildIfStale);
}

function buildIfStale(): void {
  if (existsSync(BUILT_FROM) && readFileSync(BUILT_FROM, "utf8") === digestSources()) return;
  execSync("npm run build", { stdio: "inherit" });
}
