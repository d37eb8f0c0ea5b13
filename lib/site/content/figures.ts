import { count } from "../../base/words.ts";
import { type Crew, findRole } from "../../crew/crew.ts";
import { flowGraph, type Graph, type GraphEdge, mentionsGraph } from "../../crew/graph.ts";
import type { CrewSource } from "../../crew/load.ts";
import { describeBound, describeNeeds } from "../../crew/wording.ts";
import { renderSvg } from "../../diagram/svg.ts";
import { neighbourhood, overview } from "../../diagram/views.ts";
import type { Skill } from "../../skill/skill.ts";
import type { Connection, CrewFlow, Figure, FlowPage, Ref } from "../model.ts";

/** A graph whose nodes have pages. */
interface Network {
  graph: Graph;
  labels: Map<string, string>;
  hrefs: Map<string, string>;
  crew?: Crew;
}

/** A collection's diagrams: each crew's flow, and who mentions whom among the other skills. */
export class Figures {
  private readonly flows: (Network & { crew: Crew })[] = [];
  private readonly mentions: Network;
  private readonly nodes = new Map<Skill, { network: Network; id: string }>();

  constructor(pages: ReadonlyMap<Skill, string>, crews: readonly CrewSource[]) {
    const graph = mentionsGraph([...pages.keys()], (skill) => pages.get(skill) as string);
    for (const { crew, roles } of crews) {
      if (!crew) continue;
      const shown = [...roles].filter(([, { skill }]) => pages.has(skill));
      const hrefs = shown.map(([name, { skill }]) => [name, pages.get(skill) as string] as const);
      const network = { ...networkOf(flowGraph(crew), hrefs), crew };
      this.flows.push(network);
      for (const [id, { skill }] of shown) this.nodes.set(skill, { network, id });
    }
    // Between two roles, the contracts already say more than a mention does.
    const roles = new Set([...this.nodes.keys()].map((skill) => pages.get(skill)));
    const edges = graph.edges.filter(({ from, to }) => !roles.has(from) || !roles.has(to));
    this.mentions = networkOf(
      { ...graph, edges },
      graph.nodes.map(({ id }) => [id, id]),
    );
    for (const [skill, id] of pages)
      if (!roles.has(id)) this.nodes.set(skill, { network: this.mentions, id });
  }

  crewOf(skill: Skill): Crew | undefined {
    return this.nodes.get(skill)?.network.crew;
  }

  /** A skill's neighbourhood. The table is whole even where the drawing leaves neighbours out. */
  async around(skill: Skill): Promise<Figure | undefined> {
    const { network, id } = this.nodes.get(skill) as { network: Network; id: string };
    const into = network.graph.edges.filter(({ from, to }) => to === id && from !== id);
    const out = network.graph.edges.filter(({ from }) => from === id);
    if (into.length + out.length === 0) return undefined;
    return {
      svg: await draw(network, neighbourhood(network.graph, id), `The neighbours of ${skill.name}`, id),
      connections: [...inWords(network, into, "from"), ...inWords(network, out, "to")],
    };
  }

  async whole(): Promise<Pick<FlowPage, "crews" | "clusters">> {
    const figure = async (network: Network, graph: Graph, title: string): Promise<Figure> => ({
      svg: await draw(network, graph, title),
      connections: inWords(network, graph.edges, "to"),
    });
    const crews = this.flows.map(async (network): Promise<CrewFlow> => {
      const { crew, graph, hrefs } = network;
      return {
        ...(await figure(network, graph, `The flow of ${crew.name}`)),
        crew,
        hrefs: Object.fromEntries(hrefs),
      };
    });
    const clusters = overview(this.mentions.graph).map(async (graph) => {
      const title = `${count(graph.nodes.length, "skill")} around ${busiest(graph)}`;
      return { ...(await figure(this.mentions, graph, title)), title };
    });
    return { crews: await Promise.all(crews), clusters: await Promise.all(clusters) };
  }
}

function networkOf(graph: Graph, hrefs: readonly (readonly [string, string])[]): Network {
  return { graph, labels: new Map(graph.nodes.map(({ id, label }) => [id, label])), hrefs: new Map(hrefs) };
}

function draw({ hrefs }: Network, graph: Graph, title: string, focus?: string): Promise<string> {
  return renderSvg(graph, { title, focus, href: ({ id }) => hrefs.get(id) });
}

function busiest({ nodes, edges }: Graph): string | undefined {
  const degree = (id: string): number => edges.filter(({ from, to }) => from === id || to === id).length;
  return nodes.toSorted((a, b) => degree(b.id) - degree(a.id))[0]?.label;
}

/** Edges that differ only at the `merged` end share a row. */
function inWords(network: Network, edges: readonly GraphEdge[], merged: "from" | "to"): Connection[] {
  const ref = (id: string): Ref => ({ label: network.labels.get(id) ?? id, href: network.hrefs.get(id) });
  const rows = new Map<string, Connection>();
  for (const edge of edges) {
    const words = describe(edge, network.crew);
    const key = JSON.stringify([merged === "to" ? edge.from : edge.to, words]);
    const row = rows.get(key);
    if (row) row[merged].push(ref(edge[merged]));
    else rows.set(key, { from: [ref(edge.from)], to: [ref(edge.to)], ...words });
  }
  return [...rows.values()];
}

function describe(edge: GraphEdge, crew: Crew | undefined): Pick<Connection, "how" | "when"> {
  if (!crew) return { how: "mentions" };
  const outcome = findRole(crew, edge.from)?.outcomes.find(({ name }) => name === edge.outcome);
  if (!outcome)
    return { how: edge.required ? "must call" : "may call", when: findRole(crew, edge.to)?.callWhen };
  const note = [edge.kind === "return" && "returns", describeNeeds(outcome), describeBound(outcome)].filter(
    Boolean,
  );
  return { how: [`\`${outcome.name}\``, ...note].join(", "), when: outcome.when };
}
