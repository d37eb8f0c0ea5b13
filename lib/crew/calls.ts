import { type Crew, findRole, INVOKER, type Role } from "./crew.ts";

const calleesOf = (crew: Crew, role: Role): Role[] =>
  role.calls.flatMap((name) => findRole(crew, name) ?? []);

/** The supporting roles that a role may call, directly or through each other. */
export function helpersOf(crew: Crew, role: Role): Role[] {
  const helpers = new Set(calleesOf(crew, role));
  for (const helper of helpers) for (const next of calleesOf(crew, helper)) helpers.add(next);
  return [...helpers];
}

/** The roles that `role` may call and that return with a fact: those that give it, or else those that must get it. */
export function calleesGiving(crew: Crew, role: Role, fact: string): Role[] {
  const withFactIn = (key: "gives" | "needs"): Role[] =>
    calleesOf(crew, role).filter(({ outcomes }) =>
      outcomes.some((outcome) => outcome.to === INVOKER && outcome[key]?.includes(fact)),
    );
  const givers = withFactIn("gives");
  return givers.length > 0 ? givers : withFactIn("needs");
}

/** The roles that `role` must call, since no other call gives a fact that one of its outcomes needs. */
export function requiredCallees(crew: Crew, role: Role): string[] {
  return role.outcomes
    .flatMap(({ needs = [] }) => needs.map((fact) => calleesGiving(crew, role, fact)))
    .flatMap(([only, other]) => (only && !other ? only.name : []));
}

/** Each role after all those that it calls. Roles whose calls lead to a cycle are left out. */
export function calleesFirst(crew: Crew): Role[] {
  const roles = Object.values(crew.roles);
  const waiting = new Map(roles.map(({ name, calls }) => [name, calls.length]));
  const order = roles.filter(({ calls }) => calls.length === 0);
  for (const { kind, invokedBy } of order) {
    for (const name of kind === "supporting" ? new Set(invokedBy) : []) {
      waiting.set(name, (waiting.get(name) ?? 0) - 1);
      if (waiting.get(name) === 0) order.push(findRole(crew, name) as Role);
    }
  }
  return order;
}

/** A call that lets a role end up calling itself, if there is one. */
export function recursiveCall(crew: Crew): { caller: Role; callee: Role } | undefined {
  const ordered = new Set(calleesFirst(crew));
  const seen = new Set<Role>();
  let caller = Object.values(crew.roles).find((role) => !ordered.has(role));
  while (caller) {
    const callee = calleesOf(crew, caller).find((role) => !ordered.has(role)) as Role;
    if (seen.add(caller).has(callee)) return { caller, callee };
    caller = callee;
  }
  return undefined;
}
