import type { ListedSkill } from "./listing.ts";
import { serveOnLoopback } from "./loopback.ts";

// Amp reaches models only through its vendor's service, so all it can do here is list skills.

export const AMP_LIST_COMMAND: readonly string[] = ["amp", "skill", "list", "--json"];

export function readAmpList(output: string): ListedSkill[] {
  return (JSON.parse(output) as { skills: ListedSkill[] }).skills;
}

/** The variables that point Amp at a service with nothing in it, which lasts until the test ends. */
export async function ampOffline(): Promise<Record<string, string>> {
  const url = await serveOnLoopback((_, response) => response.writeHead(404).end());
  return { AMP_URL: url, AMP_API_KEY: "unused", AMP_SKIP_UPDATE_CHECK: "1" };
}
