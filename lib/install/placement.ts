import type { Agent } from "../agents/agent.ts";

/** The folders that each agent reads, the best first, with symlinks resolved. */
export type Reach = ReadonlyMap<Agent, readonly string[]>;

/** Where one skill is now, and who must be able to load it. */
export interface Situation {
  agents: readonly Agent[];
  /** Folders with a copy that we may move. */
  movable: readonly string[];
  /** Folders with a copy of ours that stays, because `--target` or another home of an agent put it there. */
  pinned: readonly string[];
  /** Folders with someone else's skill of this name. */
  foreign: readonly string[];
}

/** The agents that would list a skill twice if it were in all of these folders. */
export function withDuplicates(reach: Reach, folders: readonly string[]): Agent[] {
  return [...reach.keys()].filter(
    (agent) => agent.listsTwins === "twice" && copiesSeen(reach, agent, folders) > 1,
  );
}

function copiesSeen(reach: Reach, agent: Agent, folders: readonly string[]): number {
  return (reach.get(agent) ?? []).filter((folder) => folders.includes(folder)).length;
}

/** The fewest folders that reach the agents. A copy moves only if staying would have an agent list it twice. */
export function chooseFolders(reach: Reach, { agents, movable, pinned, foreign }: Situation): string[] {
  const duplicates = (folders: readonly string[]): number =>
    withDuplicates(reach, [...folders, ...foreign]).length;
  /** An agent that lists one of two copies may pick the other person's, and one that was never run may list both. */
  const isInDoubt = (agent: Agent, folders: readonly string[]): boolean => {
    const seen = copiesSeen(reach, agent, [...folders, ...foreign]);
    return seen > (agent.listsTwins === "unknown" ? 1 : copiesSeen(reach, agent, folders));
  };
  const costOf = (folders: readonly string[]): number[] => [
    duplicates(folders),
    folders.length,
    agents.filter((agent) => isInDoubt(agent, folders)).length,
  ];
  // Each agent's folders are tried in its order of preference, and the first of equals wins.
  const extend = (folders: string[]): string[] => {
    const unreached = agents.find((agent) => copiesSeen(reach, agent, folders) === 0);
    if (!unreached) return folders;
    return (reach.get(unreached) ?? [])
      .map((folder) => extend([...folders, folder]))
      .reduce((best, next) => (isCheaper(costOf(next), costOf(best)) ? next : best));
  };

  const staying = extend([...pinned, ...movable]);
  if (duplicates(staying) === 0) return staying;
  const moving = extend([...pinned]);
  return duplicates(moving) < duplicates(staying) ? moving : staying;
}

function isCheaper(a: readonly number[], b: readonly number[]): boolean {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at >= 0 && (a[at] as number) < (b[at] as number);
}
