// The changes that put a team's own step into a hand-off, so that no run can go round it.

import type { Contract } from "../contract.generated.ts";
import type { CrewFile } from "../crew.generated.ts";
import {
  type Crew,
  compileCrew,
  DONE,
  evidenceFor,
  findRole,
  type Outcome,
  powersOf,
  type Role,
  titleOf,
} from "../crew.ts";
import { certainFacts, unmetNeeds } from "../needs.ts";
import { powerForPath } from "../powers.ts";
import type { CrewSource } from "../read.ts";
import { explore } from "../states.ts";
import { merge } from "./merge.ts";
import { undecidedPowers } from "./powers.ts";

/** As a crew file that extends another has them. */
export type Changes = Pick<CrewFile, "facts" | "powers" | "roles">;

export interface NewStep {
  contract: Contract;
  changes: Changes;
  notes: string[];
}

const changeOutcome = (role: string, outcome: string, change: object): Changes => ({
  roles: { [role]: { outcomes: { [outcome]: change } } },
});

/** The step gives a fact that the next role needs, and whatever undoes the work before it undoes that fact too. */
export function planStep(
  source: CrewSource,
  crew: Crew,
  name: string,
  after: { role: string; outcome: Outcome },
): NewStep {
  const { to } = after.outcome;
  const back = wayBack(crew, findRole(crew, after.role) as Role, to);
  const fail = { to: back, when: "Something must change first", ...(back !== DONE && { limit: 2 }) };
  const pass = { to, when: "Nothing stops the work from continuing" };
  const redirect = changeOutcome(after.role, after.outcome.name, { to: name });
  // By this evidence the guard lets the step follow a role that worked in a subagent or an earlier conversation.
  const needs = after.outcome.gives.filter((fact) => evidenceFor(crew, fact));
  const optional: NewStep = {
    contract: { kind: "core", needs, may: [], outcomes: { pass, fail } },
    changes: redirect,
    notes: [`A run can also get to \`${to}\` without a hand-off, so no fact makes \`${name}\` required.`],
  };
  const target = findRole(crew, to);
  if (!target) return { ...optional, notes: [`No role follows \`${name}\`, so none can require it.`] };

  const fact = `${name}-passed`;
  const description = `${titleOf(name)} has passed.`;
  const known = certainFacts(crew, explore(crew))[to] ?? [];
  const powers = crew.powers.flatMap(({ name: power, voids, only }): [string, object][] => {
    if (voids.some((other) => known.includes(other))) return [[power, { voids: [fact] }]];
    // An upgrade of the base may give such a power to another role.
    return only?.length === 1 && only[0] === to && !target.standalone ? [[power, { needs: [fact] }]] : [];
  });
  const contract: Contract = { ...optional.contract, outcomes: { pass: { ...pass, gives: [fact] }, fail } };
  let changes = merge<Changes>(
    {
      facts: { [fact]: description },
      ...redirect,
      ...(powers.length > 0 && { powers: Object.fromEntries(powers) }),
    },
    { roles: { [to]: { needs: [fact] } } },
  );
  // Today's other powers are named, so that one which an upgrade adds is reported.
  for (const power of undecidedPowers(source.crewFile.data as CrewFile, changes))
    changes = merge(changes, { powers: { [power.name]: {} } });

  // Today's other ways to the next role stay open, by name. One that an upgrade adds fails the proof.
  const exempt: string[] = [];
  for (;;) {
    const trial = compileWith(source, changes, name, contract);
    const run = unmetNeeds(trial, explore(trial)).find((unmet) => unmet.fact === fact)?.run;
    if (!run) break;
    const [from, outcome] = [run.at(-1)?.from.role, run.at(-1)?.outcome];
    if (!from || outcome?.to !== to || outcome.gives.includes(fact)) return optional;
    exempt.push(`${from}:${outcome.name}`);
    changes = merge(changes, changeOutcome(from, outcome.name, { gives: [fact] }));
  }
  const notes = target.standalone
    ? [`\`${to}\` can still be used alone, without \`${name}\`, if ${target.standalone}.`]
    : [];
  if (exempt.length > 0) {
    const note = `These hand-offs also lead to \`${to}\`, and skip \`${name}\`: ${exempt.join(", ")}. To require it there too, replace their \`gives\` with \`to: ${name}\`.`;
    return { contract, changes, notes: [note, ...notes] };
  }

  // Where the crew records a verdict in a file, this step records its own there, so the guard need not trust it.
  const nearby = [...target.outcomes.flatMap(({ gives }) => gives), ...known];
  const file = nearby.map((other) => evidenceFor(crew, other)).findLast((evidence) => evidence?.line)?.file;
  const power = file && powerForPath(crew, file.replace(/\*+/g, "any"));
  if (!power || power.only || power.voids.length > 0) return { contract, changes, notes };
  const facts = { [fact]: { description, evidence: { file, line: `${name}: pass` } } };
  return { contract: { ...contract, may: [power.name] }, changes: { ...changes, facts }, notes };
}

/** Failed work returns to the role that did it. A role that only checks work knows where that is. */
function wayBack(crew: Crew, role: Role, next: string): string {
  if (role.kind !== "core") return DONE;
  const changesWork = powersOf(crew, role).some(({ voids }) => voids.length > 0);
  const back = role.outcomes.find(({ limit, to }) => limit && to !== next);
  return changesWork || !back ? role.name : back.to;
}

function compileWith(
  source: CrewSource,
  { roles = {}, ...rest }: Changes,
  name: string,
  contract: Contract,
): Crew {
  const contracts = [...source.roles].map(([role, { contract }]): [string, Contract] => [
    role,
    merge(contract.data as Contract, Object.hasOwn(roles, role) ? roles[role] : {}),
  ]);
  return compileCrew(merge(source.crewFile.data as CrewFile, rest), new Map(contracts).set(name, contract));
}
