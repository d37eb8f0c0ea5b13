import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomic } from "../../base/write-file.ts";

/** A folder of generated files. One that has not changed is not touched, so an edit rebuilds only its own page. */
export class Output {
  private readonly folder: string;
  private readonly stale: Set<string>;

  constructor(folder: string) {
    this.folder = folder;
    mkdirSync(folder, { recursive: true });
    const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
    this.stale = new Set(
      entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name)),
    );
  }

  /** Gives the file's absolute path. */
  write(name: string, content: string | Uint8Array): string {
    const path = join(this.folder, name);
    this.stale.delete(path);
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    if (!existsSync(path) || !readFileSync(path).equals(bytes))
      writeFileAtomic(path, bytes, { flush: false });
    return path;
  }

  /** Removes what an earlier run wrote and this one did not. */
  sweep(): void {
    for (const path of this.stale) rmSync(path, { force: true });
  }
}
