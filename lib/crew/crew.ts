import type { Contract } from "./contract.generated.ts";
import type { CrewFile, Evidence } from "./crew.generated.ts";

export type { Evidence };

/** The two targets that are not roles. */
export const DONE = "done";
export const INVOKER = "invoker";

export interface Outcome {
  name: string;
  /** A core role, `invoker` or `done`. */
  to: string;
  when: string;
  /** The outcome is closed until these facts are true. */
  needs?: string[];
  gives: string[];
  voids: string[];
  limit?: number;
  manual: boolean;
  /** What the run does if the user picks this outcome and answers every later menu with it. */
  allTheWay?: string;
}

export interface Role {
  name: string;
  kind: Contract["kind"];
  title: string;
  phase?: string;
  interactive: boolean;
  needs: string[];
  may: string[];
  invokedBy: string[];
  callWhen?: string;
  /** When the role is also useful outside a run. */
  standalone?: string;
  /** The supporting roles that list this one in `invokedBy`. */
  calls: string[];
  outcomes: Outcome[];
}

export interface Power {
  name: string;
  description?: string;
  write: string[];
  versionOnly?: boolean;
  run: string[];
  except: string[];
  voids: string[];
  only?: string[];
  /** Already among the `needs` of each role that has the power. */
  needs?: string[];
}

/** A crew file and its contracts, with defaults filled in. Plain data, so it can be stored or sent to a browser. */
export interface Crew {
  name: string;
  description?: string;
  entry: string[];
  /** `false` for a crew with no menus and no AFK mode. */
  interactive?: boolean;
  afk?: CrewFile["afk"];
  /** Each fact as a sentence. */
  facts: Record<string, string>;
  /** For the facts that a file shows. Read it with `evidenceFor`. */
  evidence?: Record<string, Evidence>;
  /** In the order in which they claim paths and commands. */
  powers: Power[];
  craft?: { build: string; review: string; ship: string };
  roles: Record<string, Role>;
}

export function compileCrew(file: CrewFile, contracts: ReadonlyMap<string, Contract>): Crew {
  const { name, description, entry = [], interactive, afk, powers = {}, craft } = file;
  const roles = new Map(
    [...contracts].map(([name, contract]) => [name, compileRole(name, contract, interactive)]),
  );
  for (const role of roles.values()) {
    if (role.kind !== "supporting") continue;
    for (const caller of new Set(role.invokedBy)) roles.get(caller)?.calls.push(role.name);
  }
  for (const [power, { needs }] of Object.entries(powers)) {
    if (!needs) continue;
    for (const role of roles.values())
      if (role.may.includes(power)) role.needs = [...new Set([...role.needs, ...needs])];
  }
  const facts = Object.entries(file.facts ?? {}).map(
    ([name, fact]) => [name, typeof fact === "string" ? { description: fact } : fact] as const,
  );
  const evidence = facts.flatMap(([name, { evidence }]) => (evidence ? [[name, evidence] as const] : []));
  return {
    name,
    description,
    entry,
    interactive,
    afk,
    facts: Object.fromEntries(facts.map(([name, { description }]) => [name, description])),
    evidence: evidence.length > 0 ? Object.fromEntries(evidence) : undefined,
    powers: Object.entries(powers).map(([name, power]) => ({
      name,
      write: [],
      run: [],
      except: [],
      voids: [],
      ...power,
    })),
    craft,
    roles: Object.fromEntries(roles),
  };
}

function compileRole(name: string, contract: Contract, isCrewInteractive: boolean = true): Role {
  const {
    kind,
    title = titleOf(name),
    phase,
    interactive = isCrewInteractive,
    needs = [],
    may = [],
    invokedBy = [],
    callWhen,
    standalone,
  } = contract;
  const outcomes = Object.entries(contract.outcomes).map(
    ([name, { to, when, needs, gives = [], voids = [], limit, manual = false, allTheWay }]) => ({
      name,
      to,
      when,
      needs,
      gives,
      voids,
      limit,
      manual,
      allTheWay,
    }),
  );
  return {
    name,
    kind,
    title,
    phase,
    interactive,
    needs,
    may,
    invokedBy,
    callWhen,
    standalone,
    calls: [],
    outcomes,
  };
}

/** "security-guard" → "Security guard". */
export function titleOf(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
}

export function findRole(crew: Crew, name: string): Role | undefined {
  return Object.hasOwn(crew.roles, name) ? crew.roles[name] : undefined;
}

export function evidenceFor({ evidence = {} }: Crew, fact: string): Evidence | undefined {
  return Object.hasOwn(evidence, fact) ? evidence[fact] : undefined;
}

/** The roles with an outcome that gives a fact. */
export function giversOf(crew: Crew, fact: string): Role[] {
  return Object.values(crew.roles).filter(({ outcomes }) =>
    outcomes.some(({ gives }) => gives.includes(fact)),
  );
}

/** The entry role at which a new task starts. */
export function routerOf(crew: Crew): string {
  return crew.entry[0] as string;
}

/** The powers that a role holds, in the crew's order. */
export function powersOf(crew: Crew, role: Role): Power[] {
  return crew.powers.filter(({ name }) => role.may.includes(name));
}
