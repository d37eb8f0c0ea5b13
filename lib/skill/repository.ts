import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, resolve } from "node:path";
import { queryGit } from "../base/git.ts";
import { ancestors, relativePosix } from "../base/paths.ts";
import { readSource } from "../base/source-file.ts";

const TIMEOUT_MS = 20_000;

/** What git knows of a working tree, or of a plain folder as if it were one. Each fact is asked for once, when needed. */
export class Repository {
  readonly top: string;
  private readonly gitDir: string;
  /** A linked worktree shares this folder with the main one. */
  private readonly commonDir: string;
  private config: Map<string, string> | undefined;
  private tracked: Set<string> | undefined;

  constructor(top: string) {
    this.top = top;
    const dotGit = join(top, ".git");
    this.gitDir = resolve(top, /^gitdir: (.+)/.exec(readSource(dotGit).text)?.[1] ?? dotGit);
    this.commonDir = resolve(this.gitDir, readSource(join(this.gitDir, "commondir")).text.trim());
  }

  get exists(): boolean {
    return existsSync(join(this.commonDir, "objects"));
  }

  /** The files of patterns that hold for the whole tree, the stronger first. */
  get excludeFiles(): string[] {
    const configHome = process.env.XDG_CONFIG_HOME || join(home(), ".config");
    const usersFile = this.setting("core.excludesfile") ?? join(configHome, "git/ignore");
    return [join(this.commonDir, "info/exclude"), resolve(this.top, this.expand(usersFile))];
  }

  get ignoresCase(): boolean {
    return this.isOn("core.ignorecase");
  }

  /** A path as git on macOS compares it, where the disk may spell accents in another normal form. */
  spell(path: string): string {
    return this.isOn("core.precomposeunicode") ? path.normalize() : path;
  }

  /** Whether git tracks a file, or any in a folder. Only for paths that match an ignore pattern. */
  tracks(path: string): boolean {
    const key = (inner: string): string => this.spell(this.ignoresCase ? inner.toLowerCase() : inner);
    if (!this.tracked) {
      const listed = this.exists && this.git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard");
      const files = listed ? listed.split("\0").map(key) : [];
      const folders = new Set(files.map(posix.dirname));
      this.tracked = new Set([...files, ...[...folders].flatMap((folder) => [...ancestors(folder)])]);
    }
    return this.tracked.has(key(relativePosix(this.top, path)));
  }

  private isOn(name: string): boolean {
    return !/^(?:false|no|off|0|)$/i.test(this.setting(name) ?? "");
  }

  private setting(name: string): string | undefined {
    if (!this.config) {
      // Named outright, the repository's settings are read even when another user owns it.
      const entries = this.git(`--git-dir=${this.gitDir}`, "config", "-z", "--list") ?? "";
      this.config = new Map(
        entries.split("\0").map((entry) => {
          const [key = "", value = "true"] = entry.split(/\n(.*)/s);
          return [key, value];
        }),
      );
    }
    return this.config.get(name);
  }

  private expand(path: string): string {
    if (path.startsWith("~/")) return home() + path.slice(1);
    // Only git knows where `~user/` and `%(prefix)/` lead.
    if (!/^[~%]/.test(path)) return path;
    return this.git(`--git-dir=${this.gitDir}`, "config", "--path", "core.excludesfile")?.trimEnd() ?? path;
  }

  /** Nothing when git is absent or refuses. */
  private git(...args: string[]): string | undefined {
    const { status, stdout } = queryGit(args, { cwd: this.top, timeout: TIMEOUT_MS });
    return status === 0 ? stdout : undefined;
  }
}

/** Git goes by `HOME` on Windows too. */
function home(): string {
  return process.env.HOME || homedir();
}
