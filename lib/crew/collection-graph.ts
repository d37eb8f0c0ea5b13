import { CrewLoopError } from "../base/errors.ts";
import { list } from "../base/words.ts";
import type { Collection } from "../skill/collection.ts";
import { uniqueIds } from "../skill/ids.ts";
import { originalPath } from "./extend/origin.ts";
import { flowGraph, type Graph, mentionsGraph } from "./graph.ts";
import { crewsOf, requireCrew } from "./load.ts";

/** The flow of a collection's crew, or failing one, who mentions whom. */
export function graphOf(collection: Collection): Graph {
  const [source, ...others] = crewsOf(collection);
  if (source && others.length > 0) {
    const roots = [source, ...others].map(({ root }) => originalPath(collection, root));
    throw new CrewLoopError(
      `There are ${roots.length} crews here.`,
      `Name one of them: ${list(roots, "or")}.`,
    );
  }
  if (source) return flowGraph(requireCrew(source));
  const ids = uniqueIds(collection.skills);
  return mentionsGraph(collection.skills, (skill) => ids.get(skill) ?? skill.name);
}
