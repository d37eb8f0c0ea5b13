import { sep } from "node:path";
import type { Agent, AgentId } from "../agents/agent.ts";
import { list } from "../base/words.ts";
import { readersOf as readersOfKey } from "../skill/fields.ts";
import type { Context } from "./rule.ts";

/** The agents that look for skills where `path` is, and its route below their `skills` folder. */
export function readersOf(
  path: string,
  agents: readonly Agent[],
): { readers: Agent[]; route: string[] } | undefined {
  const steps = path.split(sep);
  const at = steps.findLastIndex((step, index) => step === "skills" && steps[index - 1]?.startsWith("."));
  if (at < 0) return undefined;
  const readers = agents.filter(({ projectFolders }) => projectFolders.includes(steps[at - 1] ?? ""));
  return { readers, route: steps.slice(at + 1) };
}

/** Whether the skills must work in this agent. */
export function isFor(agent: AgentId, { agents }: Pick<Context, "agents">): boolean {
  return agents.some(({ id }) => id === agent);
}

/** Those of the agents that obey `disable-model-invocation`, as a list of names. Empty if none does. */
export function manualReaders(agents: readonly Agent[]): string {
  return list(readersOfKey("disable-model-invocation", agents));
}
