import type { Agent } from "../agents/agent.ts";
import { skillFoldersOf } from "../agents/home.ts";
import { agents } from "../agents/registry.ts";
import { unlessSystemError } from "../base/errors.ts";
import { resolveLinks } from "../base/locations.ts";
import { Disk } from "../skill/disk.ts";
import type { Reach } from "./placement.ts";
import type { Scope } from "./scope.ts";

/** The folders of skills in one scope. Symlinks and home variables can make two of them one, so they go by real path. */
export class Folders {
  readonly reach: Reach;
  /** Every folder that some agent reads. */
  readonly all: readonly string[];
  private readonly scope: Scope;
  private readonly reals = new Map<string, string>();
  private readonly disk = new Disk();

  constructor(scope: Scope) {
    this.scope = scope;
    const realFolders = (agent: Agent): string[] =>
      skillFoldersOf(agent, scope.project).map((folder) => this.real(folder));
    this.reach = new Map(agents.map((agent) => [agent, [...new Set(realFolders(agent))]]));
    this.all = [...new Set([...this.reach.values()].flat())];
  }

  real(folder: string): string {
    let real = this.reals.get(folder);
    if (!real) {
      // One agent's broken folder must not stop the others. Writing to it reports the cause.
      real = unlessSystemError(() => resolveLinks(folder)) ?? folder;
      this.reals.set(folder, real);
    }
    return real;
  }

  reads(agent: Agent, folder: string): boolean {
    return this.reach.get(agent)?.includes(this.real(folder)) ?? false;
  }

  /** The path by which an agent knows a real folder. */
  routeOf(agent: Agent, real: string): string {
    return skillFoldersOf(agent, this.scope.project).find((folder) => this.real(folder) === real) ?? real;
  }

  /** The agents' folders that hold something of this name. */
  holding(name: string): string[] {
    return this.all.filter((folder) => this.disk.list(folder).has(name));
  }
}
