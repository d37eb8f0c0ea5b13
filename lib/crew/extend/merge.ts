// What a team's crew file does to the base's crew file and contracts.

import type { DataFault, DataFile } from "../../base/data-file.ts";
import { didYouMean } from "../../base/nearest.ts";
import { violations } from "../../base/schema.ts";
import { code } from "../../base/words.ts";
import type { KeyPath } from "../../base/yaml.ts";
import { type Contract, checkContract } from "../contract.generated.ts";
import type { CrewFile } from "../crew.generated.ts";
import type { CrewSource } from "../read.ts";
import { undecidedPowers } from "./powers.ts";

type Mapping = Record<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Mappings are merged, lists are added to, and anything else is replaced. */
export function merge<T>(base: T, change: unknown): T {
  if (Array.isArray(base) && Array.isArray(change)) return [...new Set([...base, ...change])] as T;
  if (!isMapping(base) || !isMapping(change)) return change as T;
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(change)) merged.set(key, merge(merged.get(key), value));
  return Object.fromEntries(merged) as T;
}

export interface Merged {
  crewFile: CrewFile;
  /** The contracts of the base that differ now, by role. */
  contracts: Map<string, Contract>;
  /** In the team's crew file. A change that has one is left out, so that the proofs show what its loss allows. */
  faults: DataFault[];
}

/** `replaced` has the roles for which the team has a whole contract. Both crews' files must be valid. */
export function mergeCrews(own: DataFile<CrewFile>, base: CrewSource, replaced: ReadonlySet<string>): Merged {
  const { extends: _, roles = {}, remove = [], ...changes } = own.data as CrewFile;
  const baseFile = base.crewFile.data as CrewFile;
  const faults: DataFault[] = [];
  const fault = (path: KeyPath, message: string, help: string): unknown =>
    faults.push({ span: own.locate(path).key, message, help });
  const without = (names: string[]): string[] => names.filter((name) => !remove.includes(name));

  const skills = base.skills.map(({ name }) => name);
  for (const [index, name] of remove.entries()) {
    if (!skills.includes(name))
      fault(
        ["remove", index],
        `The base has no skill ${code(name)}.`,
        `${didYouMean(name, skills)}Remove it from this list.`,
      );
  }
  for (const name of Object.keys(changes.facts ?? {})) {
    if (Object.hasOwn(baseFile.facts ?? {}, name))
      fault(
        ["facts", name],
        `The base has a fact ${code(name)} too, so its roles could give yours.`,
        "Rename yours, or remove it to use the base's.",
      );
  }
  const added = Object.entries(changes.powers ?? {}).filter(
    ([name]) => !Object.hasOwn(baseFile.powers ?? {}, name),
  );
  for (const [name, { write, run }] of added) {
    if (!write && !run)
      fault(
        ["powers", name],
        `The base has no power ${code(name)}.`,
        `${didYouMean(name, Object.keys(baseFile.powers ?? {}))}A new power needs \`write\` or \`run\`.`,
      );
  }
  for (const { name, tied, key, fact } of undecidedPowers(baseFile, changes))
    fault(
      ["powers", tied, key],
      `${code(tied)} ${key} ${code(fact)}, but the base also has the power ${code(name)}, which this crew does not name. A run could use it to skip your step.`,
      `Add ${code(`${name}: { ${key}: [${fact}] }`)} to \`powers\`, or ${code(`${name}: {}`)} if the step does not apply to it.`,
    );

  const kept = without([...base.roles.keys()]).filter((name) => !replaced.has(name));
  for (const name of Object.keys(roles)) {
    if (replaced.has(name))
      fault(["roles", name], `${code(name)} has a contract.yaml in this crew.`, "Make this change there.");
    else if (!kept.includes(name))
      fault(
        ["roles", name],
        `The base has no role ${code(name)} to change.`,
        `${didYouMean(name, kept)}If the base renamed it, rename it here too.`,
      );
  }
  const contracts = new Map<string, Contract>();
  for (const name of kept) {
    const before = base.roles.get(name)?.contract.data as Contract;
    let contract = merge(before, Object.hasOwn(roles, name) ? roles[name] : {});
    for (const { path, keyword, message, help } of violations(checkContract, contract)) {
      const outcomes = Object.keys(before.outcomes);
      const [, outcome = ""] = path;
      if (keyword !== "required" || path[0] !== "outcomes") fault(["roles", name, ...path], message, help);
      else
        fault(
          ["roles", name, ...path],
          `${message} The base's ${code(name)} has no outcome ${code(outcome)}.`,
          `${didYouMean(outcome, outcomes)}Name one of its outcomes, or give the new one \`to\` and \`when\`.`,
        );
      contract = before;
    }
    if (contract.invokedBy) contract = { ...contract, invokedBy: without(contract.invokedBy) };
    if (JSON.stringify(contract) !== JSON.stringify(before)) contracts.set(name, contract);

    for (const [outcome, { to }] of Object.entries(contract.outcomes)) {
      if (remove.includes(to))
        fault(
          ["remove", remove.indexOf(to)],
          `${code(to)} is not optional: ${code(`${name}:${outcome}`)} leads to it.`,
          `Send that outcome elsewhere, with \`roles.${name}.outcomes.${outcome}.to\`.`,
        );
    }
    for (const [power, { needs }] of Object.entries(changes.powers ?? {})) {
      if (needs && contract.standalone && contract.may?.includes(power))
        fault(
          ["powers", power, "needs"],
          `${code(name)} has the power ${code(power)} and is \`standalone\`, so it can be loaded without these facts.`,
          `Give this crew its own skills/${name}/contract.yaml, without \`standalone\`.`,
        );
    }
  }

  const crewFile = merge(baseFile, changes);
  // The first power that matches a path claims it, and the base's last one often matches them all.
  const powers = Object.entries({ ...Object.fromEntries(added), ...crewFile.powers });
  crewFile.powers = Object.fromEntries(
    powers.map(([name, power]) => [name, power.only ? { ...power, only: without(power.only) } : power]),
  );
  return { crewFile, contracts, faults };
}
