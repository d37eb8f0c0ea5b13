import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir, networkInterfaces } from "node:os";
import { join } from "node:path";
import { CrewLoopError } from "../../base/errors.ts";

const MARK = "CREWLOOP_TEST_ISOLATED";
const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/usr/sbin", "/sbin", "/usr/local/bin"];

/** The path of one of the system's own programs. The user's PATH may lead into the hidden home. */
export function systemProgram(name: string): string {
  const path = SYSTEM_FOLDERS.map((folder) => join(folder, name)).find(existsSync);
  if (path) return path;
  throw new CrewLoopError(
    `The agent tests need \`${name}\`, which is not installed.`,
    "They run on Linux only. On Debian, install git, iproute2, procps, ripgrep and util-linux.",
  );
}

/** Runs a command with no network but loopback, an empty home and its own /tmp. Gives its exit status. */
export function runIsolated(command: string[], keptFolders: string[], env: NodeJS.ProcessEnv): number {
  systemProgram("ip");
  const unshare = systemProgram("unshare");
  const namespaces = ["--net", "--mount", "--pid", "--mount-proc", "--kill-child"];
  if (process.getuid?.() !== 0) namespaces.push("--map-root-user");
  const trial = spawnSync(unshare, [...namespaces, "true"], { encoding: "utf8" });
  if (trial.status !== 0) {
    throw new CrewLoopError(
      `The agents cannot be isolated here: ${trial.stderr.trim()}`,
      "Allow unprivileged user namespaces, or run the tests as root.",
    );
  }
  const script = join(import.meta.dirname, "isolate.sh");
  const { status } = spawnSync(unshare, [...namespaces, "bash", script, ...keptFolders, "--", ...command], {
    stdio: "inherit",
    env: { ...env, PATH: SYSTEM_FOLDERS.join(":"), HOME: homedir(), [MARK]: "1" },
  });
  return status ?? 1;
}

export function assertIsolated(): void {
  if (process.env[MARK] && Object.keys(networkInterfaces()).join() === "lo") return;
  throw new Error("Real agents run only in isolation. Start these tests with `npm run test:agents`.");
}
