// One signal's effect on its conversation: the guard's verdict, and the events to log.

import { projectAround } from "../base/locations.ts";
import { installedCrews } from "../crew/installed.ts";
import type { Standing } from "./active-role.ts";
import type { Conversation } from "./conversation.ts";
import type { ActivityEvent, EventContext, EventDetail } from "./event.ts";
import { hearPrompt, judgeCall, type Scene, saysRelease, skillsRead, type Verdict } from "./guard.ts";
import { attempt } from "./health.ts";
import type { Signal } from "./payload.ts";
import {
  hasSecretCommand,
  loggedInput,
  loggedOutput,
  masked,
  maskedNames,
  withoutQuotedCommand,
} from "./privacy.ts";
import { beginCall, closeCall, findTwin, keepOpen, remember, sighting } from "./repeats.ts";
import type { Effects } from "./shell/script.ts";
import { realPath } from "./violation.ts";

const MOST_SUBAGENTS = 200;
const MOST_PATHS = 100;

export interface Observation {
  events: ActivityEvent[];
  refusal?: string;
}

/** Changes `conversation` in place. */
export function observe(conversation: Conversation, signal: Signal, effects: Effects): Observation {
  const { agent, meaning, subagent, cwd, prompt } = signal;
  if (signal.isBorrowed && conversation.hasOwnHooks) return { events: [] };
  if (prompt?.id !== undefined && prompt.id === conversation.lastPromptId) return { events: [] };
  conversation.hasOwnHooks ||= !signal.isBorrowed;
  conversation.lastPromptId = prompt?.id ?? conversation.lastPromptId;
  const time = Date.now();
  const seen = sighting(signal, time);
  const twin = findTwin(conversation.recent, seen, signal.tool.id !== undefined);
  if (twin) return { events: [], refusal: twin.refusal };

  if (!subagent) conversation.cwd = cwd;
  const actor = subagent ? subagentOf(conversation, subagent) : conversation;
  const before = actor.standing;
  const project = before?.project ?? projectAround(realPath(cwd));
  // The unattended loop checks each role's diff itself.
  const craftRole = process.env.CRAFT_ROLE;
  const verdict: Verdict = craftRole ? { standing: undefined } : judge(signal, before, effects, project);
  const { standing } = verdict;
  const refusal =
    verdict.refusal && hasSecretCommand(signal.tool)
      ? withoutQuotedCommand(verdict.refusal)
      : verdict.refusal;
  const hasMoved = standing?.run.role !== before?.run.role;
  actor.standing = standing;
  if (prompt && !subagent && saysRelease(prompt.text)) conversation.subagents = [];
  // An earlier verdict says nothing of the same call in another role.
  conversation.recent = remember(hasMoved ? [] : conversation.recent, { ...seen, refusal });

  const role = craftRole ? { role: craftRole } : roleFields(standing);
  const context = {
    time,
    agent: agent.id,
    conversation: signal.conversation,
    subagent,
    cwd,
    project,
    ...role,
  };
  const details = describe(conversation, signal, effects, context, refusal);
  if (hasMoved)
    details.push({ type: "role", from: before?.run.role, by: meaning === "prompt" ? "prompt" : "skill" });
  return { events: details.map((detail) => ({ ...detail, ...context })), refusal };
}

export function roleFields(standing: Standing | undefined): Pick<EventContext, "role" | "crew" | "caller"> {
  return { role: standing?.run.role, crew: standing?.crew, caller: standing?.run.caller };
}

/** A subagent starts from where its parent stands when it is first heard of. */
function subagentOf({ subagents, standing }: Conversation, id: string): { standing?: Standing } {
  const known = subagents.find((subagent) => subagent.id === id);
  if (known) return known;
  const started = { id, standing };
  if (subagents.push(started) > MOST_SUBAGENTS) subagents.shift();
  return started;
}

function judge(signal: Signal, stored: Standing | undefined, effects: Effects, project: string): Verdict {
  const { agent, meaning, cwd, tool, prompt, subagent } = signal;
  const isAnswer = meaning === "result" && !tool.failed && agent.hookProtocol.tools.ask?.includes(tool.name);
  if (isAnswer) return { standing: stored && { ...stored, prompted: true } };
  // A subagent's prompt comes from its parent, not from the person.
  const words = subagent ? undefined : prompt?.text;
  const mayMatter = meaning === "call" && (stored || tool.skill || effects.reads.length > 0);
  if (words === undefined && !mayMatter) return { standing: stored };

  const crews = attempt(agent.id, () => installedCrews(project)) ?? [];
  const active = crews.find(({ crew }) => crew.name === stored?.crew);
  const standing = stored && active?.installed.includes(stored.run.role) ? stored : undefined;
  const scene: Scene = { agent, cwd, project, crews: active ? [active, ...crews] : crews };
  return words === undefined
    ? judgeCall(scene, standing, tool.skill, effects)
    : { standing: hearPrompt(scene, standing, words) };
}

function describe(
  { open }: Conversation,
  signal: Signal,
  effects: Effects,
  { time, role, project }: EventContext,
  refusal: string | undefined,
): EventDetail[] {
  const { agent, meaning, tool, prompt } = signal;
  const inRole = role !== undefined;
  if (prompt) return [{ type: "prompt", text: inRole ? masked(prompt.text) : undefined }];
  if (meaning === "start" || meaning === "stop" || meaning === "end") return [{ type: meaning }];
  if (meaning === "spawn") return [{ type: "start" }];
  if (meaning === "call") {
    const begun = beginCall(signal, time);
    keepOpen(open, { ...begun, isRefused: refusal !== undefined });
    const skill = tool.skill ?? skillsRead({ agent, project }, effects).at(-1);
    const hidesPaths = tool.kind === "shell" && hasSecretCommand(tool);
    return [
      {
        type: "call",
        call: begun.call,
        tool: tool.name,
        kind: tool.kind,
        reads: hidesPaths ? undefined : loggedPaths(effects.reads),
        writes: hidesPaths ? undefined : loggedPaths(effects.writes),
        skill: skill && maskedNames([skill])[0],
        input: inRole ? loggedInput(tool, effects) : undefined,
        refusal,
      },
    ];
  }
  const begun = closeCall(open, signal);
  // Some agents report our refusal back to us as a failure.
  if (begun?.isRefused) return [];
  return [
    {
      type: "result",
      call: (begun ?? beginCall(signal, time)).call,
      tool: begun?.tool ?? tool.name,
      failed: tool.failed,
      durationMs: begun && time - begun.time,
      output: inRole ? loggedOutput(tool, effects, signal.cwd) : undefined,
    },
  ];
}

function loggedPaths(paths: readonly string[]): string[] | undefined {
  return paths.length > 0 ? maskedNames([...new Set(paths)].slice(0, MOST_PATHS)) : undefined;
}
