import { graphOf } from "../../crew/collection-graph.ts";
import type { Graph } from "../../crew/graph.ts";
import { toMermaid } from "../../crew/mermaid.ts";
import { loadProject } from "../../validate/project.ts";

const RENDERERS = {
  mermaid: toMermaid,
  svg: async (graph: Graph): Promise<string> =>
    `${await (await import("./graph-svg.ts")).renderSvg(graph)}\n`,
  json: (graph: Graph): string => `${JSON.stringify(graph, null, 2)}\n`,
};

export async function run(dir: string, { format }: { format: keyof typeof RENDERERS }): Promise<number> {
  process.stdout.write(await RENDERERS[format](graphOf(loadProject(dir))));
  return 0;
}
