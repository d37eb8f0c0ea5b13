import type { KeyPath } from "../base/yaml.ts";
import { type Crew, DONE, findRole, INVOKER } from "./crew.ts";

/** A name as it stands in a file. */
export interface NameUse {
  name: string;
  /** The role whose contract has it. Absent for the crew file. */
  owner?: string;
  path: KeyPath;
}

export interface BrokenRoleName extends NameUse {
  fault: "unknown" | "not-core" | "core-returns" | "core-is-called" | "reserved";
}

/** Every use of a role's name that the contracts do not allow. */
export function brokenRoleNames(crew: Crew): BrokenRoleName[] {
  const broken: BrokenRoleName[] = [];
  const check = (name: string, path: KeyPath, owner?: string, mustBeCore = true): void => {
    const role = findRole(crew, name);
    if (!role) broken.push({ name, path, owner, fault: "unknown" });
    else if (mustBeCore && role.kind !== "core") broken.push({ name, path, owner, fault: "not-core" });
  };

  for (const [index, name] of crew.entry.entries()) check(name, ["entry", index]);
  for (const [place, name] of Object.entries(crew.craft ?? {})) check(name, ["craft", place]);
  for (const power of crew.powers) {
    for (const [index, name] of power.only?.entries() ?? [])
      check(name, ["powers", power.name, "only", index], undefined, false);
  }
  for (const { name: owner, kind, invokedBy, outcomes } of Object.values(crew.roles)) {
    const own = { name: owner, owner };
    if (owner === DONE || owner === INVOKER) broken.push({ ...own, path: [], fault: "reserved" });
    if (kind === "core" && invokedBy.length > 0)
      broken.push({ ...own, path: ["invokedBy"], fault: "core-is-called" });
    for (const [index, name] of invokedBy.entries()) check(name, ["invokedBy", index], owner);
    for (const { name, to } of outcomes) {
      const path = ["outcomes", name, "to"];
      if (to === INVOKER && kind === "core") broken.push({ ...own, path, fault: "core-returns" });
      if (to !== INVOKER && to !== DONE) check(to, path, owner);
    }
  }
  return broken;
}

export function undeclaredFacts(crew: Crew): NameUse[] {
  const isDeclared = (fact: string): boolean => Object.hasOwn(crew.facts, fact);
  const found: NameUse[] = [];
  for (const { name, voids } of crew.powers) collect(found, voids, isDeclared, ["powers", name, "voids"]);
  for (const { name: owner, needs, outcomes } of Object.values(crew.roles)) {
    collect(found, needs, isDeclared, ["needs"], owner);
    for (const { name, gives, voids } of outcomes) {
      collect(found, gives, isDeclared, ["outcomes", name, "gives"], owner);
      collect(found, voids, isDeclared, ["outcomes", name, "voids"], owner);
    }
  }
  return found;
}

export function undeclaredPowers(crew: Crew): NameUse[] {
  const declared = new Set(crew.powers.map(({ name }) => name));
  const found: NameUse[] = [];
  for (const { name: owner, may } of Object.values(crew.roles))
    collect(found, may, (name) => declared.has(name), ["may"], owner);
  return found;
}

function collect(
  found: NameUse[],
  names: string[],
  isDeclared: (name: string) => boolean,
  path: KeyPath,
  owner?: string,
): void {
  for (const name of names)
    if (!isDeclared(name)) found.push({ name, owner, path: [...path, names.indexOf(name)] });
}
