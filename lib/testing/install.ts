import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { type FileTree, writeTree } from "../base/file-tree.ts";
import { type CliResult, runCli, tempTree } from "./cli.ts";

export function skillText(name: string, body: string = "Do it."): string {
  return `---\nname: ${name}\ndescription: Use when asked for ${name}.\n---\n\n${body}\n`;
}

/** Two skills in `src`, for `--from ../src`. */
export const SOURCE: FileTree = {
  "src/skills/alpha/SKILL.md": skillText("alpha"),
  "src/skills/alpha/notes/a.md": "a\n",
  "src/skills/beta/SKILL.md": skillText("beta"),
};

/** A pretend machine: `home`, a `project` to work in, and a PATH of only `bin`. Its path has a space and an accent. */
export class Machine {
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;

  constructor(tree: FileTree = {}, name: string = "José M") {
    this.root = join(tempTree(), name);
    this.write({ "home/.profile": "", "project/.git/HEAD": "", ...tree });
    this.env = { HOME: this.path("home"), USERPROFILE: this.path("home"), PATH: this.path("bin") };
  }

  path(path: string): string {
    return join(this.root, path);
  }

  write(tree: FileTree): void {
    writeTree(this.root, tree);
  }

  read(path: string): string {
    return readFileSync(this.path(path), "utf8");
  }

  /** Words are split at spaces. `more` are passed as they are. */
  run(words: string, ...more: string[]): CliResult {
    return runCli([...words.split(" "), ...more], { cwd: this.path("project"), env: this.env });
  }

  /** Everything below a folder: each file's text, each symlink's target, and empty folders. */
  snapshot(folder: string = "."): Record<string, string> {
    const entries = (path: string, prefix: string): [string, string][] =>
      readdirSync(path).flatMap((name): [string, string][] => {
        const entry = join(path, name);
        const stats = lstatSync(entry);
        if (stats.isSymbolicLink()) return [[prefix + name, `→ ${readlinkSync(entry)}`]];
        if (stats.isFile()) return [[prefix + name, readFileSync(entry, "utf8")]];
        const below = entries(entry, `${prefix + name}/`);
        return below.length > 0 ? below : [[`${prefix + name}/`, ""]];
      });
    return Object.fromEntries(entries(this.path(folder), ""));
  }

  /** Every SKILL.md below a folder, as the path of the folder that holds it. */
  skills(folder: string = "home"): string[] {
    return Object.keys(this.snapshot(folder))
      .filter((path) => path.endsWith("/SKILL.md") && !path.startsWith(".crewloop/backups/"))
      .map((path) => path.replace("/SKILL.md", ""))
      .sort();
  }
}
