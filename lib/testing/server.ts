// For the tests and the benchmark, so it imports no test runner.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageRoot } from "../base/package.ts";

const CLI = join(packageRoot, "dist/cli/main.cjs");

/** Runs `crewloop workspace stop`, and gives what it printed. */
export async function stopServerOf(env: NodeJS.ProcessEnv): Promise<string> {
  return (await promisify(execFile)(process.execPath, [CLI, "workspace", "stop"], { env })).stdout;
}

export interface Dashboard {
  url: string;
  port: number;
  /** The sign-in link that it printed. */
  link: string;
  output(): string;
  /** Gives the exit status. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** Runs the built `crewloop dashboard` until it is stopped. */
export async function launchDashboard(
  env: NodeJS.ProcessEnv,
  args: string[] = ["--no-open", "--port", "0"],
): Promise<Dashboard> {
  const child = spawn(process.execPath, [CLI, "dashboard", ...args], {
    env,
  });
  const exited = once(child, "close");
  let output = "";
  const link = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output += text;
        const [found] = /http\S+#ticket=\S+(?=\n)/.exec(output) ?? [];
        if (found) resolve(found);
      });
    }
    exited.then(() => reject(new Error(output)), reject);
  });
  const { origin, port } = new URL(link);
  return {
    url: origin,
    port: Number(port),
    link,
    output: () => output,
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
