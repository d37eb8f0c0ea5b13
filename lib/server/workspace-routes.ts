import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { CrewLoopError, isCrewLoopError } from "../base/errors.ts";
import { ROUTINE_MIGRATIONS } from "../team/routines/migrations.ts";
import { answerAboutRoutines } from "../team/routines/requests.ts";
import { ROUTINE_TOOLS } from "../team/routines/tools.ts";
import { ROUTINES_PATH } from "../team/routines/wording.ts";
import { AGENT_ROOT, MODEL_PATH, REQUESTS_PATH, TOOLS_PATH } from "../team/workspace/addresses.ts";
import { type Bearer, Unclaimed } from "../team/workspace/assignments.ts";
import { proxyModel } from "../team/workspace/inference.ts";
import { WORKSPACE_MIGRATIONS } from "../team/workspace/migrations.ts";
import { type Tool, ToolRegistry } from "../team/workspace/registry.ts";
import { answerPerson } from "../team/workspace/requests.ts";
import type { Migration } from "../team/workspace/store.ts";
import { WORKSPACE_TOOLS } from "../team/workspace/tools.ts";
import { openWorkspace, type Workspace } from "../team/workspace/workspace.ts";
import type { Failure } from "./protocol.ts";

export const MIGRATIONS: readonly Migration[] = [...WORKSPACE_MIGRATIONS, ...ROUTINE_MIGRATIONS];
/** The handlers of the tools that lib/team/tools/catalogue.ts lists. */
export const TOOLS: readonly Tool[] = [...WORKSPACE_TOOLS, ...ROUTINE_TOOLS];

export function hostWorkspace(): Promise<Workspace> {
  return openWorkspace({ migrations: MIGRATIONS });
}

function inputOf(context: Context): Promise<unknown> {
  return context.req.json().catch(() => {
    throw new CrewLoopError("The request is not JSON.", "Send a JSON object.");
  });
}

function bearerOf(context: Context): Bearer {
  const token = context.req.header("authorization")?.match(/^Bearer (.+)/i)?.[1] ?? "";
  return { task: Number(context.req.param("task")), token };
}

/** A person's routes lie under `/api`, which needs their token. An agent's check its own, on every call. */
export function workspaceRoutes(workspace: Workspace): Hono<{ Bindings: HttpBindings }> {
  const routes = new Hono<{ Bindings: HttpBindings }>();
  const registry = new ToolRegistry(workspace, TOOLS);

  routes.post(`${REQUESTS_PATH}/:name`, async (context) =>
    context.json(await answerPerson(workspace, context.req.param("name"), await inputOf(context))),
  );

  routes.post(`${ROUTINES_PATH}/:name`, async (context) =>
    context.json(answerAboutRoutines(workspace.store, context.req.param("name"), await inputOf(context))),
  );

  routes.post(`${AGENT_ROOT}/:task${TOOLS_PATH}/:name`, async (context) => {
    try {
      const reply = await registry.call(bearerOf(context), context.req.param("name"), await inputOf(context));
      return context.json(reply, "parked" in reply ? 202 : 200);
    } catch (error) {
      if (!(error instanceof Unclaimed)) throw error;
      return context.json({ message: error.message, help: error.help } satisfies Failure, 401);
    }
  });

  routes.post(`${AGENT_ROOT}/:task${MODEL_PATH}/chat/completions`, async (context) => {
    const { req: request } = context;
    const call = {
      bearer: bearerOf(context),
      identity: request.header("idempotency-key"),
      signal: request.raw.signal,
    };
    try {
      return await proxyModel(workspace, { ...call, body: await request.text() });
    } catch (error) {
      if (!isCrewLoopError(error)) throw error;
      // In the shape that a model's clients show to their users.
      const refusal = { error: { message: `${error.message} ${error.help}` } };
      return context.json(refusal, error instanceof Unclaimed ? 401 : 400);
    }
  });
  return routes;
}
