import { TOOLS_PATH } from "../workspace/addresses.ts";
import { isLoopback } from "../workspace/settings.ts";
import type { ToolEntry } from "./catalogue.ts";

const TIMEOUT_MS = 120_000;

const UNASSIGNED =
  "The workspace's tools work only in an assignment, and this agent has no CREWLOOP_URL and CREWLOOP_TOKEN. " +
  'A person starts one with `crewloop workspace task add "<title>"`, then `crewloop workspace assign <task> --agent <id>`.';

export interface ToolResult {
  content: [{ type: "text"; text: string }];
  isError: boolean;
}

const result = (text: string, isError: boolean): ToolResult => ({
  content: [{ type: "text", text }],
  isError,
});

export function isLocalUrl(url: string): boolean {
  return URL.canParse(url) && isLoopback(new URL(url));
}

/** Makes one request, and never a second: a write whose answer was lost may well have happened. */
export async function callTool(tool: ToolEntry, input: unknown, signal?: AbortSignal): Promise<ToolResult> {
  const { CREWLOOP_URL: url, CREWLOOP_TOKEN: token } = process.env;
  if (!url || !token) return result(UNASSIGNED, true);
  if (!isLocalUrl(url))
    return result("CREWLOOP_URL is not an address on this machine, so nothing was sent.", true);
  try {
    const response = await fetch(`${url}${TOOLS_PATH}/${tool.name}`, {
      method: "POST",
      redirect: "error",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(input ?? {}),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    const text = await response.text();
    if (response.ok) return result(text, false);
    const { message, help } = JSON.parse(text);
    if (response.status < 500) return result(`${message} ${help}`, true);
  } catch (error) {
    if (((error as Error).cause as NodeJS.ErrnoException | undefined)?.code === "ECONNREFUSED") {
      return result(
        "The workspace's server is not running, so nothing was done. Try once more in a moment.",
        true,
      );
    }
  }
  return result(
    tool.isReadOnly
      ? "The workspace did not answer. Reading again is safe."
      : `The workspace did not answer, so this may or may not have been saved. Do not repeat it until you know. ${tool.readBack}`,
    true,
  );
}
