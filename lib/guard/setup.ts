// What an installer needs to know of the hooks. `doctor` also reads health.ts.

import { join } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { packageRoot } from "../base/package.ts";

/** The built entry point. hook.ts says how to run it. */
export const HOOK_BUNDLE: string = join(packageRoot, "dist/hook/hook.cjs");

/** The events to hook, for every tool. Pass the name as the hook's second argument, since some payloads lack it. */
export function hookedEvents(agent: Agent): string[] {
  return Object.keys(agent.hookProtocol.events);
}
