import fc from "fast-check";
import { expect, test } from "vitest";
import { compileCrew } from "./crew.ts";
import { deadEnds } from "./dead-ends.ts";
import { unboundedLoops } from "./loops.ts";
import { certainFacts, unmetNeeds } from "./needs.ts";
import { callPlans, withRequiredCalls } from "./required-calls.ts";
import { explore } from "./states.ts";
import { callStack, step } from "./step.ts";
import { describeRun } from "./trace.ts";

const RUNS = { seed: 20270102, numRuns: 2500 };
const FACTS = ["f", "g", "h"];
const facts = fc.subarray(FACTS, { maxLength: 2 });

const crews = fc.tuple(fc.integer({ min: 1, max: 5 }), fc.nat(4)).chain(([coreCount, supportingCount]) => {
  const names = (prefix, length) => Array.from({ length }, (_, index) => prefix + index);
  const [core, supporting] = [names("core", coreCount), names("helper", supportingCount)];
  const contract = (kind, targets, callers) =>
    fc.record({
      kind: fc.constant(kind),
      needs: facts,
      may: fc.subarray(["p", "q"], { maxLength: 1 }),
      invokedBy: fc.subarray(callers),
      outcomes: fc.dictionary(
        fc.constantFrom("a", "b", "c"),
        fc.record({
          to: fc.constantFrom(...targets),
          when: fc.constant("So it is"),
          needs: fc.oneof({ weight: 2, arbitrary: fc.constant([]) }, { weight: 1, arbitrary: facts }),
          gives: facts,
          voids: fc.subarray(FACTS, { maxLength: 1 }),
          limit: fc.constantFrom(undefined, undefined, 1),
          manual: fc.constantFrom(false, false, false, true),
        }),
      ),
    });
  return fc.record({
    file: fc.record({
      entry: fc.subarray([...core, ...supporting], { minLength: 1, maxLength: Math.min(2, coreCount) }),
      facts: fc.constant({ f: "F", g: "G", h: { description: "H", evidence: { file: "h.md" } } }),
      powers: fc.record({ p: fc.record({ voids: facts }), q: fc.record({ voids: facts }) }),
    }),
    contracts: fc.record(
      Object.fromEntries([
        ...core.map((name) => [name, contract("core", [...core, "done"], [])]),
        ...supporting.map((name, index) => [
          name,
          contract(
            "supporting",
            [...core, ...core.map(() => "invoker"), "invoker", "done"],
            [...core, ...supporting.slice(0, index)],
          ),
        ]),
      ]),
    ),
  });
});

/** Walks every whole state, with its facts and its chain of callers, straight from the contracts. It shares no code with what it checks. */
function bruteForce({ file, contracts }) {
  const states = new Map();
  const unmet = new Map();
  function enter([role = "done", ...callers], before, depth) {
    const { needs = [], may = [] } = contracts[role] ?? {};
    for (const fact of needs) {
      if (!before.includes(fact) && !unmet.has(`${role} ${fact}`)) unmet.set(`${role} ${fact}`, depth);
    }
    const held = FACTS.filter(
      (fact) => before.includes(fact) && !may.some((power) => file.powers[power].voids.includes(fact)),
    );
    const key = `${role} ${callers} ${held}`;
    if (!states.has(key)) states.set(key, { role, callers, held, depth, next: [], inTurn: [], free: [] });
    return states.get(key);
  }
  for (const role of file.entry) enter([role], contracts[role].needs.includes("h") ? ["h"] : [], 1);
  for (const state of states.values()) {
    const { role, callers, held, depth } = state;
    for (const { to, needs, gives, voids, limit, manual } of Object.values(contracts[role]?.outcomes ?? {})) {
      if (!needs.every((fact) => held.includes(fact))) continue;
      const after = [...held.filter((fact) => !voids.includes(fact)), ...gives];
      const next = enter(to === "invoker" ? callers : [to], after, depth + 1);
      state.next.push(next);
      if (to === "invoker") state.inTurn.push(next);
      else if (!limit && !manual) state.free.push(next);
    }
    for (const [name, { invokedBy }] of Object.entries(contracts)) {
      if (!invokedBy.includes(role)) continue;
      const next = enter([name, role, ...callers], held, depth + 1);
      for (const edges of [state.next, state.inTurn, state.free]) edges.push(next);
    }
  }
  const behind = (state, edgesOf) => {
    const seen = new Set(edgesOf(state));
    for (const next of seen) for (const further of edgesOf(next)) seen.add(further);
    return [...seen];
  };
  const all = [...states.values()];
  // Calls that return cost a lap nothing: they lead to other states of the same turn of the same role.
  for (const state of all) {
    const isInside = ({ callers }) => callers.length >= state.callers.length;
    const turn = behind(state, ({ inTurn }) => inTurn.filter(isInside));
    state.turn = [state, ...turn.filter(({ role }) => role === state.role)];
    state.unbounded = [...new Set(state.turn.flatMap(({ free }) => free))];
  }
  return {
    all,
    unmet,
    stuck: () =>
      all.filter(
        (state) => ![state, ...behind(state, ({ next }) => next)].some(({ role }) => role === "done"),
      ),
    looping: () => all.filter((state) => behind(state, ({ unbounded }) => unbounded).includes(state)),
  };
}

const compile = ({ file, contracts }) => compileCrew(file, new Map(Object.entries(contracts)));

/** Does what `flow/closed-outcome` asks, until it has nothing to say. */
function withOpenOutcomes(drawn) {
  const sample = structuredClone(drawn);
  for (;;) {
    const plans = [...callPlans(compile(sample))];
    const [outcome, plan] =
      plans.find(([, { missing, unlisted }]) => missing.length + unlisted.length > 0) ?? [];
    if (!plan) return sample;
    const written = sample.contracts[plan.role.name].outcomes[outcome.name];
    written.needs = plan.missing.length > 0 ? [] : [...written.needs, ...plan.unlisted];
  }
}

const samples = fc.sample(crews, RUNS).map((drawn) => {
  const sample = withOpenOutcomes(drawn);
  const crew = compile(sample);
  return {
    sample,
    crew,
    states: explore(crew),
    truth: bruteForce(sample),
    requiresCalls: callPlans(crew).size > 0,
  };
});

function forAllCrews(check) {
  const verdicts = new Set();
  for (const each of samples) {
    try {
      verdicts.add(`${check(each)} ${each.requiresCalls}`);
    } catch (cause) {
      throw new Error(`It fails for ${JSON.stringify(each.sample)}`, { cause });
    }
  }
  // The sample must hold both sound and broken crews, with and without required calls, or the comparison shows nothing.
  expect(verdicts.size).toBe(4);
}

/** The last step of a run, of which every move is allowed. */
function replay(crew, edges) {
  const moves = edges.map(({ move }) => move);
  return withRequiredCalls(crew, undefined, moves).reduce((last, move) => {
    const next = step(crew, last?.run, move);
    expect(next.blockedBy).toBeUndefined();
    return next;
  }, undefined);
}

const rolesOf = (items) => new Set(items.map(({ role }) => role));

test("the sample has every form", () => {
  const forms = {
    "two required calls": ({ crew }) => [...callPlans(crew).values()].some(({ calls }) => calls.length > 1),
    "a required call inside a call": ({ crew }) =>
      [...callPlans(crew).keys()].some(({ to }) => to === "invoker"),
    "calls three deep": ({ truth }) => truth.all.some(({ callers }) => callers.length > 2),
    "a helper as an entry": ({ crew }) => crew.entry.some((name) => crew.roles[name].invokedBy.length > 0),
    "a start from evidence": ({ crew }) => crew.entry.some((name) => crew.roles[name].needs.includes("h")),
  };
  for (const [form, has] of Object.entries(forms))
    expect(samples.filter(has).length, form).toBeGreaterThan(20);
});

test("reaches the same roles, and is certain of the same facts", () => {
  forAllCrews(({ crew, states, truth: { all }, requiresCalls }) => {
    const found = certainFacts(crew, states);
    expect(new Set(Object.keys(found))).toEqual(rolesOf(all));
    // A required call may also give a fact that no role needs, and nothing is proved about that one.
    const isProved = (fact) =>
      !requiresCalls || Object.values(crew.roles).some(({ needs }) => needs.includes(fact));
    for (const [role, facts] of Object.entries(found)) {
      const always = FACTS.filter((fact) =>
        all.every((state) => state.role !== role || state.held.includes(fact)),
      );
      expect(facts).toEqual(always.filter((fact) => isProved(fact) || facts.includes(fact)));
    }
    return Object.keys(crew.roles).every((role) => rolesOf(all).has(role));
  });
});

test("an outcome that is not reported as closed can be opened from every state", () => {
  forAllCrews(({ crew, truth: { all } }) => {
    for (const { role, turn } of all) {
      for (const { needs } of crew.roles[role]?.outcomes ?? [])
        expect(turn.some(({ held }) => needs.every((fact) => held.includes(fact)))).toBe(true);
    }
    return all.length > 5;
  });
});

test("finds the same unmet needs, each with a shortest run that really lacks the fact", () => {
  forAllCrews(({ crew, states, truth: { unmet }, requiresCalls }) => {
    const found = unmetNeeds(crew, states);
    expect(new Set(found.map(({ role, fact }) => `${role} ${fact}`))).toEqual(new Set(unmet.keys()));
    for (const { role, fact, run } of found) {
      expect(run.length)[requiresCalls ? "toBeLessThanOrEqual" : "toBe"](unmet.get(`${role} ${fact}`));
      expect(replay(crew, run)).toMatchObject({ run: { role }, unmet: expect.arrayContaining([fact]) });
    }
    return found.length === 0;
  });
});

test("finds a dead end exactly when there is one, by a shortest run", () => {
  forAllCrews(({ crew, states, truth, requiresCalls }) => {
    const [found, stuck] = [deadEnds(states), truth.stuck()];
    expect(found.length > 0).toBe(stuck.length > 0);
    if (!requiresCalls) expect(found[0]?.run.length).toBe(stuck[0]?.depth);
    for (const { run } of found) {
      const stacks = stuck.map(({ role, callers }) => [role, ...callers].join());
      expect(stacks).toContain(callStack(replay(crew, run).run).join());
    }
    return found.length === 0;
  });
});

test("finds an unbounded loop exactly when there is one", () => {
  forAllCrews(({ crew, states, truth }) => {
    const [found, looping] = [unboundedLoops(states), truth.looping()];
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

test("proves a crew with 2^60 chains of callers and 2^120 sets of facts, and bounds the run that it shows", () => {
  const pair = (level) => (level < 60 ? [`a${level}`, `b${level}`] : []);
  const levels = Array.from({ length: 60 }, (_, level) => level);
  const helpers = levels.flatMap((level) =>
    pair(level).map((name) => {
      const needs = pair(level + 1);
      const back = { to: "invoker", when: "So", needs, voids: needs, gives: [name] };
      return [
        name,
        { kind: "supporting", invokedBy: level ? pair(level - 1) : ["first"], outcomes: { back } },
      ];
    }),
  );
  const contracts = {
    first: { kind: "core", outcomes: { next: { to: "last", when: "So", needs: pair(0) } } },
    last: { kind: "core", needs: [...pair(0), "never"], outcomes: { end: { to: "done", when: "So" } } },
    ...Object.fromEntries(helpers),
  };
  const names = [...levels.flatMap(pair), "never"];
  const crew = compile({
    file: { entry: ["first"], facts: Object.fromEntries(names.map((name) => [name, "So"])) },
    contracts,
  });
  const states = explore(crew);
  expect([...callPlans(crew).values()].flatMap(({ missing, unlisted }) => [...missing, ...unlisted])).toEqual(
    [],
  );
  expect([...deadEnds(states), ...unboundedLoops(states)]).toEqual([]);
  const found = unmetNeeds(crew, states);
  expect(found).toMatchObject([{ role: "last", fact: "never" }]);
  expect(describeRun(crew, found[0].run).steps.length).toBeLessThan(1500);
});
