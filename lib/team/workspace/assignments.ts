import { randomBytes } from "node:crypto";
import { agentById } from "../../agents/registry.ts";
import { sha256 } from "../../base/digest.ts";
import { CrewLoopError } from "../../base/errors.ts";
import { found, type Writer } from "./rows.ts";
import { credentialsOf, providerSettings } from "./settings.ts";
import { type Store, timestamp } from "./store.ts";
import { readTask, updateTask } from "./tasks.ts";
import type { WorkspaceCalls } from "./workspace.generated.ts";
import type { Workspace } from "./workspace.ts";

/** Tokens die this soon after whoever runs the agent stops renewing them. */
const LEASE_MS = 60_000;

export interface Assignment {
  id: number;
  task: number;
  agent: string;
  /** Only an `active` one has tokens that work, until it is `expired`. A `parked` one waits for a routine's effect. */
  state: "active" | "parked" | "expired" | "ended" | "superseded";
  outcome: string | null;
  created_at: string;
  deadline: string;
  /** With managed inference: its budget, and what it has used. */
  max_requests: number | null;
  max_tokens: number | null;
  requests: number;
  tokens: number;
}

/** What an agent needs to start. The tokens exist nowhere else: only their hashes are kept. */
export interface Grant {
  assignment: Assignment;
  folder: string;
  token: string;
  modelToken?: string;
  /** The hashes of the server's credentials, so that a variable holding one can be kept from the agent. */
  withheld: string[];
}

/** What an agent presents: a token, for the task at whose address it calls. */
export interface Bearer {
  task: number;
  token: string;
}

export type Claim = Writer & { task: number; assignment: number };

/** The token is no good. Unlike other refusals, no other input would help. */
export class Unclaimed extends CrewLoopError {
  constructor(message: string) {
    super(
      message,
      "Stop working on this task. A person can assign it again with `crewloop workspace assign`.",
    );
  }
}

const STATE = "CASE WHEN state = 'active' AND expires_at <= ? THEN 'expired' ELSE state END AS state";
const SELECT = `SELECT id, task, agent, ${STATE}, outcome, created_at, deadline, max_requests, max_tokens,
  (SELECT count(*) FROM model_requests WHERE assignment = assignments.id) AS requests,
  (SELECT total(tokens) FROM model_requests WHERE assignment = assignments.id) AS tokens FROM assignments`;

export function readAssignment(store: Store, id: number): Assignment {
  const assignment = store.get<Assignment>(`${SELECT} WHERE id = ?`, timestamp(), id);
  return found(assignment, `assignment ${id}`, "Show its task to find its number.");
}

export function assignmentsOf(store: Store, task: number, limit: number): Assignment[] {
  return store.all(`${SELECT} WHERE task = ? ORDER BY id DESC LIMIT ?`, timestamp(), task, limit);
}

const newToken = (): string => `crewloop_${randomBytes(32).toString("hex")}`;

export function claimTask({ store, env }: Workspace, request: NonNullable<WorkspaceCalls["claim"]>): Grant {
  const { budget, minutes, takeOver } = request;
  const agent = agentById(request.agent).id;
  const task = readTask(store, request.task);
  if (task.status === "done") {
    throw new CrewLoopError(
      `Task ${task.id} is done.`,
      `Reopen it with \`crewloop workspace task edit ${task.id} --status open\`.`,
    );
  }
  if (task.claimed_by && !takeOver) {
    throw new CrewLoopError(
      `Task ${task.id} is claimed by ${task.claimed_by}.`,
      "Wait for that assignment, or end it with --take-over.",
    );
  }
  if (budget) providerSettings(env);
  releaseTask(store, task.id, "superseded", `The task was assigned to ${agent}.`);
  updateTask(store, task.id, { status: "open" });
  const folder = task.folder ?? request.folder;
  store.run("UPDATE tasks SET folder = ?, handed_to = NULL WHERE id = ?", folder, task.id);
  const [token, modelToken] = [newToken(), budget && newToken()];
  const id = store.insert("assignments", {
    task: task.id,
    agent,
    token_hash: sha256(token),
    model_token_hash: modelToken && sha256(modelToken),
    max_requests: budget?.requests,
    max_tokens: budget?.tokens,
    created_at: timestamp(),
    expires_at: timestamp(LEASE_MS),
    deadline: timestamp(minutes * 60_000),
  });
  const withheld = credentialsOf(env).map(sha256);
  return { assignment: readAssignment(store, id), folder, token, modelToken, withheld };
}

/** A lease that lapsed while the machine slept can be renewed, unless the task has since gone to another. */
export function renewAssignment(store: Store, id: number): Assignment {
  const sql = "UPDATE assignments SET expires_at = min(?, deadline) WHERE id = ? AND state = 'active'";
  store.run(sql, timestamp(LEASE_MS), id);
  return readAssignment(store, id);
}

/** Ends one assignment. It never touches a later one of the same task. */
export function finishAssignment(store: Store, id: number, outcome: string): Assignment {
  const sql = "UPDATE assignments SET state = 'ended', outcome = ? WHERE id = ? AND state = 'active'";
  store.run(sql, outcome, id);
  return readAssignment(store, id);
}

/** Its agent is stopped and its tokens die, but it counts as the task's until that is released or assigned again. */
export function parkAssignment(store: Store, id: number): void {
  store.run("UPDATE assignments SET state = 'parked' WHERE id = ? AND state = 'active'", id);
}

/** Ends whichever assignment holds a task. */
export function releaseTask(
  store: Store,
  task: number,
  state: "ended" | "superseded",
  outcome: string,
): void {
  const sql =
    "UPDATE assignments SET state = ?, outcome = ? WHERE task = ? AND state IN ('active', 'parked')";
  store.run(sql, state, outcome, task);
}

const REFUSALS = {
  parked: "This assignment is parked, and resumes by itself.",
  expired: "This assignment's token has expired.",
  ended: "This assignment has ended.",
  superseded: "This assignment was superseded: the task was reassigned.",
};

/** The claim behind a token, if it is the task's current one. A token for tools is none for the model, nor the reverse. */
export function checkClaim(store: Store, { task, token }: Bearer, use: "tools" | "model" = "tools"): Claim {
  const column = use === "tools" ? "token_hash" : "model_token_hash";
  const sql = `SELECT id, task, agent, ${STATE} FROM assignments WHERE ${column} = ?`;
  const row = store.get<Assignment>(sql, timestamp(), sha256(token));
  if (row?.task !== task) throw new Unclaimed("This token is not valid for this task.");
  if (row.state !== "active") throw new Unclaimed(REFUSALS[row.state]);
  return { author: row.agent, task, assignment: row.id };
}
