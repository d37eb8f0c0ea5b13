import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { CrewLoopError, isCrewLoopError } from "../base/errors.ts";
import { answerAboutRoutines } from "../team/routines/requests.ts";
import { ROUTINES_PATH } from "../team/routines/wording.ts";
import { AGENT_ROOT, MODEL_PATH, REQUESTS_PATH, TOOLS_PATH } from "../team/workspace/addresses.ts";
import { type Bearer, Unclaimed } from "../team/workspace/assignments.ts";
import { proxyModel } from "../team/workspace/inference.ts";
import { answerPerson } from "../team/workspace/requests.ts";
import type { Failure } from "./protocol.ts";
import type { WorkspaceHost } from "./workspace-host.ts";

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
export function workspaceRoutes(host: WorkspaceHost): Hono<{ Bindings: HttpBindings }> {
  const routes = new Hono<{ Bindings: HttpBindings }>();

  routes.post(`${REQUESTS_PATH}/:name`, async (context) =>
    context.json(await answerPerson(await host.open(), context.req.param("name"), await inputOf(context))),
  );

  routes.post(`${ROUTINES_PATH}/:name`, async (context) =>
    context.json(
      answerAboutRoutines((await host.open()).store, context.req.param("name"), await inputOf(context)),
    ),
  );

  routes.post(`${AGENT_ROOT}/:task${TOOLS_PATH}/:name`, async (context) => {
    const { registry } = await host.open();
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
      return await proxyModel(await host.open(), { ...call, body: await request.text() });
    } catch (error) {
      if (!isCrewLoopError(error)) throw error;
      // In the shape that a model's clients show to their users.
      const refusal = { error: { message: `${error.message} ${error.help}` } };
      return context.json(refusal, error instanceof Unclaimed ? 401 : 400);
    }
  });
  return routes;
}
