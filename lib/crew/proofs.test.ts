import fc from "fast-check";
import { expect, test } from "vitest";
import { compileCrew } from "./crew.ts";
import { deadEnds } from "./dead-ends.ts";
import { unboundedLoops } from "./loops.ts";
import { certainFacts, unmetNeeds } from "./needs.ts";
import { explore } from "./states.ts";
import { step } from "./step.ts";

const RUNS = { seed: 20270102, numRuns: 1500 };
const FACTS = ["f", "g", "h"];
const facts = fc.subarray(FACTS, { maxLength: 2 });

const crews = fc.tuple(fc.integer({ min: 1, max: 5 }), fc.nat(3)).chain(([coreCount, supportingCount]) => {
  const names = (prefix, length) => Array.from({ length }, (_, index) => prefix + index);
  const [core, supporting] = [names("core", coreCount), names("helper", supportingCount)];
  const contract = (kind, targets) =>
    fc.record({
      kind: fc.constant(kind),
      needs: facts,
      may: fc.subarray(["p", "q"], { maxLength: 1 }),
      invokedBy: kind === "core" ? fc.constant([]) : fc.subarray(core),
      outcomes: fc.dictionary(
        fc.constantFrom("a", "b", "c"),
        fc.record({
          to: fc.constantFrom(...targets),
          when: fc.constant("So it is"),
          gives: facts,
          voids: fc.subarray(FACTS, { maxLength: 1 }),
          limit: fc.constantFrom(undefined, undefined, 1),
          manual: fc.constantFrom(false, false, false, true),
        }),
      ),
    });
  return fc.record({
    file: fc.record({
      entry: fc.subarray(core, { minLength: 1, maxLength: Math.min(2, coreCount) }),
      facts: fc.constant({ f: "F", g: "G", h: "H" }),
      powers: fc.record({ p: fc.record({ voids: facts }), q: fc.record({ voids: facts }) }),
    }),
    contracts: fc.record(
      Object.fromEntries([
        ...core.map((name) => [name, contract("core", [...core, "done"])]),
        ...supporting.map((name) => [name, contract("supporting", [...core, "invoker", "invoker", "done"])]),
      ]),
    ),
  });
});

/** Walks every whole state, straight from the contracts. It shares no code with what it checks. */
function bruteForce({ file, contracts }) {
  const states = new Map();
  const unmet = new Map();
  function enter(role, caller, before, depth) {
    const { needs = [], may = [] } = contracts[role] ?? {};
    for (const fact of needs) {
      if (!before.includes(fact) && !unmet.has(`${role} ${fact}`)) unmet.set(`${role} ${fact}`, depth);
    }
    const held = FACTS.filter(
      (fact) => before.includes(fact) && !may.some((power) => file.powers[power].voids.includes(fact)),
    );
    const key = `${role} ${caller} ${held}`;
    if (!states.has(key)) states.set(key, { role, caller, held, depth, next: [], unbounded: [] });
    return states.get(key);
  }
  for (const role of file.entry) enter(role, undefined, [], 1);
  for (const state of states.values()) {
    const { role, caller, held, depth } = state;
    for (const { to, gives, voids, limit, manual } of Object.values(contracts[role]?.outcomes ?? {})) {
      const after = [...held.filter((fact) => !voids.includes(fact)), ...gives];
      const next = enter(to === "invoker" ? caller : to, undefined, after, depth + 1);
      state.next.push(next);
      if (to !== "invoker" && !limit && !manual) state.unbounded.push(next);
    }
    for (const [name, { invokedBy }] of Object.entries(contracts)) {
      if (!invokedBy.includes(role)) continue;
      const next = enter(name, role, held, depth + 1);
      state.next.push(next);
      state.unbounded.push(next);
    }
  }
  const behind = (state, edges) => {
    const seen = new Set(state[edges]);
    for (const next of seen) for (const further of next[edges]) seen.add(further);
    return [...seen];
  };
  const all = [...states.values()];
  return {
    all,
    unmet,
    stuck: all.filter((state) => ![state, ...behind(state, "next")].some(({ role }) => role === "done")),
    looping: all.filter((state) => behind(state, "unbounded").includes(state)),
  };
}

function forAllCrews(check) {
  const verdicts = new Set();
  fc.assert(
    fc.property(crews, (sample) => {
      const crew = compileCrew(sample.file, new Map(Object.entries(sample.contracts)));
      verdicts.add(check(crew, explore(crew), bruteForce(sample)));
    }),
    RUNS,
  );
  // The sample must hold both sound and broken crews, or the comparison shows nothing.
  expect(verdicts).toEqual(new Set([true, false]));
}

const replay = (crew, links) => links.reduce((last, { move }) => step(crew, last?.run, move), undefined);
const rolesOf = (items) => new Set(items.map(({ role }) => role));

test("reaches the same roles, and is certain of the same facts", () => {
  forAllCrews((crew, flowStates, { all }) => {
    const always = (role) =>
      FACTS.filter((fact) => all.every((state) => state.role !== role || state.held.includes(fact)));
    expect(certainFacts(crew, flowStates)).toEqual(
      Object.fromEntries(all.map(({ role }) => [role, always(role)])),
    );
    return Object.keys(crew.roles).every((role) => rolesOf(all).has(role));
  });
});

test("finds the same unmet needs, each with a shortest run that really lacks the fact", () => {
  forAllCrews((crew, flowStates, { unmet }) => {
    const found = unmetNeeds(crew, flowStates);
    expect(new Map(found.map(({ role, fact, run }) => [`${role} ${fact}`, run.length]))).toEqual(unmet);
    for (const { role, fact, run } of found) {
      expect(replay(crew, run)).toMatchObject({ run: { role }, unmet: expect.arrayContaining([fact]) });
    }
    return found.length === 0;
  });
});

test("finds a dead end exactly when there is one, by a shortest run", () => {
  forAllCrews((crew, flowStates, { stuck }) => {
    const found = deadEnds(flowStates);
    expect(found[0]?.run.length).toBe(stuck[0]?.depth);
    for (const { run } of found) {
      const { role, caller } = replay(crew, run).run;
      expect(stuck).toContainEqual(expect.objectContaining({ role, caller }));
    }
    return found.length === 0;
  });
});

test("finds an unbounded loop exactly when there is one", () => {
  forAllCrews((crew, flowStates, { looping }) => {
    const found = unboundedLoops(flowStates);
    expect(found.length > 0).toBe(looping.length > 0);
    for (const { approach, cycle } of found) {
      const lapped = replay(crew, [...approach, ...cycle, ...cycle, ...cycle]);
      expect(lapped.run.role).toBe(replay(crew, approach).run.role);
      expect(
        cycle.filter(({ outcome }) => outcome?.limit || outcome?.manual || outcome?.to === "invoker"),
      ).toEqual([]);
      expect([...rolesOf(looping)]).toContain(lapped.run.role);
    }
    return found.length === 0;
  });
});
