import type { KeyPath } from "../base/yaml.ts";
import { recursiveCall } from "./calls.ts";
import { type Crew, DONE, findRole, INVOKER, type Role } from "./crew.ts";

/** A name as it stands in a file. */
export interface NameUse {
  name: string;
  /** The role whose contract has it. Absent for the crew file. */
  owner?: string;
  path: KeyPath;
}

export interface BrokenRoleName extends NameUse {
  fault:
    | "unknown"
    | "not-core"
    | "core-returns"
    | "core-is-called"
    | "reserved"
    | "recursive"
    | "always-in-run"
    | "not-entry";
}

/** The keys that mean something only for a role that a run enters. */
const RUN_KEYS = [
  "needs",
  "may",
  "invokedBy",
  "standalone",
  "gives",
  "voids",
  "limit",
  "manual",
  "allTheWay",
];

/** Every use of a role's name that the contracts do not allow. */
export function brokenRoleNames(crew: Crew): BrokenRoleName[] {
  const broken: BrokenRoleName[] = [];
  const check = (name: string, path: KeyPath, owner?: string, mustBeCore = true): void => {
    const role = findRole(crew, name);
    if (!role) broken.push({ name, path, owner, fault: "unknown" });
    else if (role.kind === "always") broken.push({ name, path, owner, fault: "always-in-run" });
    else if (mustBeCore && role.kind !== "core") broken.push({ name, path, owner, fault: "not-core" });
  };

  for (const [index, name] of crew.entry.entries()) check(name, ["entry", index], undefined, index === 0);
  for (const [place, name] of Object.entries(crew.craft ?? {})) check(name, ["craft", place]);
  for (const power of crew.powers) {
    for (const [index, name] of power.only?.entries() ?? [])
      check(name, ["powers", power.name, "only", index], undefined, false);
  }
  for (const role of Object.values(crew.roles)) {
    const { name: owner, kind, invokedBy, outcomes } = role;
    const own = { name: owner, owner };
    if (owner === DONE || owner === INVOKER) broken.push({ ...own, path: [], fault: "reserved" });
    if (kind === "always") {
      broken.push(...brokenInAlways(crew, role));
      continue;
    }
    if (kind === "core" && invokedBy.length > 0)
      broken.push({ ...own, path: ["invokedBy"], fault: "core-is-called" });
    for (const [index, name] of invokedBy.entries()) check(name, ["invokedBy", index], owner, false);
    for (const { name, to } of outcomes) {
      const path = ["outcomes", name, "to"];
      if (to === INVOKER && kind === "core") broken.push({ ...own, path, fault: "core-returns" });
      if (to !== INVOKER && to !== DONE) check(to, path, owner);
    }
  }
  const recursive = recursiveCall(crew);
  if (recursive) {
    const { name, invokedBy } = recursive.callee;
    const path = ["invokedBy", invokedBy.indexOf(recursive.caller.name)];
    broken.push({ name, owner: name, path, fault: "recursive" });
  }
  return broken;
}

function brokenInAlways(crew: Crew, role: Role): BrokenRoleName[] {
  const owner = role.name;
  const runKeys = (part: object, path: KeyPath): BrokenRoleName[] =>
    Object.entries(part)
      .filter(([key, value]) => RUN_KEYS.includes(key) && (Array.isArray(value) ? value.length > 0 : value))
      .map(([key]) => ({ name: owner, owner, path: [...path, key], fault: "always-in-run" }));
  const broken = runKeys(role, []);
  for (const outcome of role.outcomes) {
    const { name, to } = outcome;
    broken.push(...runKeys(outcome, ["outcomes", name]));
    if (to === DONE || crew.entry.includes(to)) continue;
    const fault = findRole(crew, to) ? "not-entry" : "unknown";
    broken.push({ name: to, owner, path: ["outcomes", name, "to"], fault });
  }
  return broken;
}

export function undeclaredFacts(crew: Crew): NameUse[] {
  const isDeclared = (fact: string): boolean => Object.hasOwn(crew.facts, fact);
  const found: NameUse[] = [];
  for (const { name, voids, needs = [] } of crew.powers) {
    collect(found, voids, isDeclared, ["powers", name, "voids"]);
    collect(found, needs, isDeclared, ["powers", name, "needs"]);
  }
  for (const { name: owner, needs, outcomes } of Object.values(crew.roles)) {
    collect(found, needs, isDeclared, ["needs"], owner);
    for (const { name, needs = [], gives, voids } of outcomes) {
      collect(found, needs, isDeclared, ["outcomes", name, "needs"], owner);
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
