import { Hono } from "hono";
import { isCrewLoopError } from "../base/errors.ts";
import { compareText } from "../base/words.ts";
import type { Project } from "../craft/project.ts";
import { knownProjects } from "../craft/projects.ts";
import { readStatus, type Status } from "../craft/status.ts";

/** One project with a broken plan must not hide the others. */
export type CraftView = { root: string; status?: Status; fault?: string };

async function viewOf(project: Project): Promise<CraftView> {
  try {
    return { root: project.root, status: await readStatus(project) };
  } catch (error) {
    if (!isCrewLoopError(error)) throw error;
    return { root: project.root, fault: `${error.message} ${error.help}` };
  }
}

const rank = ({ status }: CraftView): number => (status?.isActive ? 0 : status?.phase === "archived" ? 2 : 1);

export const craftRoutes: Hono = new Hono().get("/craft", async (context) =>
  context.json(
    (await Promise.all(knownProjects().map(viewOf))).sort(
      (a, b) => rank(a) - rank(b) || compareText(a.root, b.root),
    ),
  ),
);
