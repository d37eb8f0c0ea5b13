import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { TestProject } from "vitest/node";
import { writeTree } from "../base/file-tree.ts";
import { packageRoot } from "../base/package.ts";
import { pinnedCommand } from "./agents/toolchain.ts";

/** The packed package, for `*.package.test.ts` files: `inject("packed")`. */
export interface Packed {
  tarball: string;
  /** A project outside the checkout with only the tarball installed. It is shared, so install nothing more in it. */
  project: string;
  /** For files that several tests share. It is removed after the run. */
  scratch: string;
}

declare module "vitest" {
  interface ProvidedContext {
    packed: Packed;
  }
}

/** A user's environment: without what `npm run` adds, the checkout's own commands above all. */
const USER_ENV: NodeJS.ProcessEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(?:npm_(?:package|lifecycle)_|NODE_ENV$)/.test(name)),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
};

export const NPM_VERSIONS = [10, 11, 12] as const;

/** A user's `PATH` with this npm first, and a Node that it supports. */
export function pathWithNpm(version: (typeof NPM_VERSIONS)[number]): string {
  const [node, script = ""] = pinnedCommand(`npm${version}`);
  return [join(script, "../../../.bin"), dirname(node), USER_ENV.PATH].join(delimiter);
}

/** Runs a program as a user would, and gives its output. Any other exit status than `status` throws. */
export function runAsUser(
  cwd: string,
  [program = "", ...args]: readonly string[],
  status: number = 0,
  env: NodeJS.ProcessEnv = {},
): string {
  // On Windows npm and npx are batch files, which only a shell can start.
  const shell = process.platform === "win32" && /^np[mx]$|\.cmd$/.test(program);
  const result = spawnSync(program, args, {
    cwd,
    env: { ...USER_ENV, ...env },
    shell,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (result.status === status) return result.stdout;
  const output = result.error?.message ?? result.stdout + result.stderr;
  throw new Error(`${program} ${args.join(" ")} ended with ${result.status}:\n${output}`);
}

/** Makes `folder` a project and installs these packages in it. */
export function installInto(folder: string, ...packages: string[]): string {
  writeTree(folder, { "package.json": '{ "private": true, "type": "module" }\n' });
  runAsUser(folder, ["npm", "install", ...packages]);
  return folder;
}

/** Vitest's global set-up: builds, packs and installs once for all package tests. */
export function setup(tests: TestProject): () => void {
  // A first download must not count against a test's time limit.
  NPM_VERSIONS.forEach(pathWithNpm);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "crewloop-package-")));
  const output = runAsUser(packageRoot, ["npm", "pack", "--silent", "--pack-destination", scratch]);
  // The docs use this output as a file name, so the build must print nothing.
  const tarball = join(scratch, output.trim());
  tests.provide("packed", { tarball, scratch, project: installInto(join(scratch, "project"), tarball) });
  return () => rmSync(scratch, { recursive: true, force: true });
}
