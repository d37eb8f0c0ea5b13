import { statSync } from "node:fs";
import { PROVIDER_KEYS } from "../../agents/agent.ts";
import { allowedEnvironment } from "../../agents/environment.ts";
import { type AgentOptions, type AgentResult, runAgent, type Tool } from "../../agents/run.ts";
import { sha256 } from "../../base/digest.ts";
import { truncate } from "../../base/words.ts";
import { redact } from "../../secrets/credentials.ts";
import { AGENT_ROOT, MCP_NAME, MODEL_PATH, PI_FLAG } from "./addresses.ts";
import type { Assignment, Grant } from "./assignments.ts";
import type { Ask } from "./requests.ts";

const RENEW_MS = 2000;

const PROMPT = `You have an assignment in a CrewLoop team workspace.
Call crew_task_context for your brief. If it holds a handoff, continue from there. Then do the work.
Save what the team should remember with crew_memory_save.
Before you stop, record your progress with crew_task_checkpoint_propose, for a person to review.
If your tools load on demand, search for these. If you have none of them, say so and stop.`;

/** What lets an agent use the tools with nobody there to ask. */
const TOOL_ARGS: Record<string, readonly string[]> = {
  pi: [`--${PI_FLAG}`],
  claude: ["--allowedTools", `mcp__${MCP_NAME}`],
};

export interface AssignedOptions extends Pick<AgentOptions, "model" | "signal"> {
  /** The server's address. */
  url: string;
  ask: Ask;
}

export interface AssignedResult {
  assignment: Assignment;
  answer: string;
  /** The agent came to its own end, with no error. */
  isFinished: boolean;
}

/** The variables that hold one of the server's credentials. */
export function withheldVariables(env: NodeJS.ProcessEnv, { withheld }: Grant): string[] {
  return Object.keys(env).filter((name) => withheld.includes(sha256(env[name]?.trim() ?? "")));
}

/** All that an assigned agent is given. With managed inference, that is no provider's login. */
function agentEnvironment(tool: Tool, grant: Grant, url: string): NodeJS.ProcessEnv {
  const { assignment, token, modelToken } = grant;
  const base = `${url}${AGENT_ROOT}/${assignment.task}`;
  const logins: readonly string[] = modelToken ? PROVIDER_KEYS : [];
  const allowed = allowedEnvironment(tool.variables.filter((name) => !logins.includes(name)));
  // The tokens must not travel through the user's proxy.
  const direct = [allowed.no_proxy ?? allowed.NO_PROXY, new URL(url).hostname].filter(Boolean).join(",");
  return {
    ...allowed,
    ...Object.fromEntries(withheldVariables(allowed, grant).map((name) => [name, undefined])),
    NO_PROXY: direct,
    no_proxy: direct,
    CREWLOOP_URL: base,
    CREWLOOP_TOKEN: token,
    ...(modelToken && { CREWLOOP_MODEL_URL: base + MODEL_PATH, CREWLOOP_MODEL_TOKEN: modelToken }),
  };
}

/** Runs an agent for as long as its claim lasts. However it ends, so does the assignment. */
export async function runAssigned(
  tool: Tool,
  grant: Grant,
  { url, ask, model, signal }: AssignedOptions,
): Promise<AssignedResult> {
  const { id, agent, deadline } = grant.assignment;
  const stop = new AbortController();
  const interrupt = (): void => stop.abort("It was interrupted.");
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  const renewal = setInterval(async () => {
    // The server may be restarting. If it stays away, the tokens expire by themselves.
    const renewed = await ask("renew", { id }).catch(() => undefined);
    if (Date.now() >= Date.parse(deadline)) stop.abort("It timed out.");
    else if (renewed && renewed.state !== "active") stop.abort(renewed.outcome);
  }, RENEW_MS);

  let result: AgentResult | undefined;
  let failure: string | undefined;
  try {
    if (!statSync(grant.folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`The task's folder, ${grant.folder}, is gone.`);
    }
    result = await runAgent(
      { ...tool, variables: [], args: [...tool.args, ...(TOOL_ARGS[agent] ?? [])] },
      {
        cwd: grant.folder,
        prompt: PROMPT,
        model,
        signal: stop.signal,
        env: agentEnvironment(tool, grant, url),
      },
    );
    failure = result.ending === "exited" ? result.error?.message : String(stop.signal.reason);
  } catch (error) {
    failure = (error as Error).message;
  } finally {
    clearInterval(renewal);
    signal?.removeEventListener("abort", interrupt);
  }
  const outcome = truncate(redact(failure ?? "The agent finished.").replaceAll("\0", ""), 2000);
  const assignment = await ask("finish", { id, outcome });
  return { assignment, answer: redact(result?.answer ?? ""), isFinished: failure === undefined };
}
