import { Hono } from "hono";
import { agentById } from "../agents/registry.ts";
import { CrewLoopError } from "../base/errors.ts";
import { flowGraph } from "../crew/graph.ts";
import { type InstalledCrew, installedCrews } from "../crew/installed.ts";
import { renderSvg } from "../diagram/svg.ts";
import { setRole } from "../guard/control.ts";
import type { CrewView, RoleRequest } from "./protocol.ts";

/** Laying a diagram out holds up the event stream, so each is drawn once. */
const drawings = new Map<string, Promise<string>>();

async function viewOf({ crew, installed }: InstalledCrew): Promise<CrewView> {
  const graph = flowGraph(crew);
  const key = JSON.stringify(graph);
  const drawing = drawings.get(key) ?? renderSvg(graph);
  drawings.set(key, drawing);
  const [before = "", css = "", after = ""] = (await drawing).split(/<\/?style>/);
  return { crew, installed, svg: before + after, css };
}

export const activityRoutes: Hono = new Hono();

activityRoutes.get("/crews", async (context) => {
  const crews = installedCrews(context.req.query("project") ?? "");
  return context.json(await Promise.all(crews.map(viewOf)));
});

activityRoutes.post("/role", async (context) => {
  const { agent, conversation, role } =
    (await context.req.json<Partial<RoleRequest> | null>().catch(() => null)) ?? {};
  if (
    typeof agent !== "string" ||
    typeof conversation !== "string" ||
    !["string", "undefined"].includes(typeof role)
  )
    throw new CrewLoopError(
      "The role request is invalid.",
      "Send JSON with `agent`, `conversation` and, to set one, `role`.",
    );
  setRole(agentById(agent).id, conversation, role);
  return context.json({});
});
