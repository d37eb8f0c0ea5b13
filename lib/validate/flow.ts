import type { SourceFile, Span } from "../base/source-file.ts";
import type { KeyPath } from "../base/yaml.ts";
import type { Crew } from "../crew/crew.ts";
import { type CrewSource, crewsOf } from "../crew/load.ts";
import { explore, type State } from "../crew/states.ts";
import type { Context } from "./rule.ts";

/** A crew as the flow rules see it. */
export interface Flow {
  crew: Crew;
  source: CrewSource;
  /** Where a value stands in a role's contract, or with no owner, in the crew file. */
  at(
    owner: string | undefined,
    path: KeyPath,
    part?: "key" | "value",
  ): { file: SourceFile; span: Span; keyPath: KeyPath };
}

function toFlow(source: CrewSource, crew: Crew): Flow {
  return {
    crew,
    source,
    at(owner, path, part = "value") {
      const { file, locate } = (owner !== undefined && source.roles.get(owner)?.contract) || source.crewFile;
      return { file, span: locate(path)[part], keyPath: path };
    },
  };
}

/** The crews whose files are all valid. Their names may still be wrong. */
export function compiledFlows({ collection }: Context): Flow[] {
  return crewsOf(collection).flatMap((source) => (source.compiled ? toFlow(source, source.compiled) : []));
}

/** The crews that can be walked. */
export function provableFlows(context: Context): Flow[] {
  return compiledFlows(context).filter(({ source }) => source.crew);
}

const explored = new WeakMap<Crew, State[]>();

/** `explore`, done once for all the rules. */
export function statesOf(crew: Crew): State[] {
  const states = explored.get(crew) ?? explore(crew);
  explored.set(crew, states);
  return states;
}
