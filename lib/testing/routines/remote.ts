import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FileTree, writeTree } from "../../base/file-tree.ts";
import type { Answer, Call } from "./loopback.ts";

const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];

/** A real repository, served by git's own programs over its HTTP protocol. */
export class Remote {
  readonly #folder: string;

  constructor(root: string, files: FileTree) {
    this.#folder = join(root, "remote");
    mkdirSync(this.#folder);
    writeTree(this.#folder, files);
    this.git("init", "--initial-branch=main", "--template=");
    this.git("add", ".");
    this.git("commit", "--message=Start");
  }

  git(...args: string[]): string {
    return String(this.#run(args)).trim();
  }

  head(branch: string): string | undefined {
    return this.git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`) || undefined;
  }

  /** Adds a commit to a branch, with the files of `source`. */
  commit(branch: string, source: string = branch): string {
    const sha = this.git("commit-tree", `${source}^{tree}`, "-p", branch, "-m", `Onto ${branch}`);
    this.git("update-ref", `refs/heads/${branch}`, sha);
    return sha;
  }

  setHook(name: string, script: string): void {
    const folder = join(this.#folder, ".git/hooks");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }

  respond({ url, body }: Call): Answer {
    const advertised = url.searchParams.get("service");
    const service = advertised ?? url.pathname.split("/").at(-1) ?? "";
    const args = [
      service.replace("git-", ""),
      "--stateless-rpc",
      ...(advertised ? ["--advertise-refs"] : []),
      ".",
    ];
    const title = `# service=${service}\n`;
    const heading = advertised ? `${(title.length + 4).toString(16).padStart(4, "0")}${title}0000` : "";
    const type = `application/x-${service}-${advertised ? "advertisement" : "result"}`;
    // A shallow fetch ends its first request early, which git's program reports after it has answered.
    let output: Buffer;
    try {
      output = this.#run(args, body);
    } catch (error) {
      output = (error as { stdout: Buffer }).stdout;
    }
    return [200, Buffer.concat([Buffer.from(heading), output]), { "content-type": type }];
  }

  #run(args: string[], input?: Buffer): Buffer {
    return execFileSync("git", [...IDENTITY, ...args], { cwd: this.#folder, env: ENV, input, stdio: "pipe" });
  }
}
