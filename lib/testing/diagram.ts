import fc from "fast-check";
import type { Contract } from "../crew/contract.generated.ts";
import { compileCrew } from "../crew/crew.ts";
import { flowGraph, type Graph } from "../crew/graph.ts";

const words = fc.constantFrom("ok", "built", "needs-more-work", "pass", "escalated", "redo");
const titles = fc.constantFrom(
  "QA",
  "Planner",
  "Release manager",
  "設計レビュー担当",
  "Проверка",
  "W".repeat(60),
);
const index = fc.noBias(fc.nat(99));
const outcomes = fc.array(fc.record({ word: words, to: index }), { maxLength: 2 });

/** The graphs of crews with a path to `done`, and any other hand-offs and calls. */
export const crewGraphs: fc.Arbitrary<Graph> = fc
  .record({
    core: fc.array(fc.record({ title: titles, skip: index, outcomes }), { minLength: 1, maxLength: 7 }),
    supporting: fc.array(
      fc.record({ title: titles, callers: fc.array(index, { minLength: 1, maxLength: 2 }), outcomes }),
      { maxLength: 7 },
    ),
  })
  .map(({ core, supporting }) => {
    const role = (at: number): string => (at < core.length ? `core-${at}` : "done");
    const extra = (list: { word: string; to: number }[]): Contract["outcomes"] =>
      Object.fromEntries(
        list.map(({ word, to }) => [
          word,
          { to: role(to % (core.length + 1)), when: "So", ...(to % 3 > 0 && { limit: 2 }) },
        ]),
      );
    const callerOf = (helper: number, pick: number): string =>
      pick > 75 && helper > 0 ? `helper-${pick % helper}` : role(pick % core.length);
    const contracts = new Map<string, Contract>();
    for (const [at, { title, skip, outcomes }] of core.entries()) {
      const next = { to: role(at + (skip < 25 ? 2 : 1)), when: "So" };
      contracts.set(role(at), { kind: "core", title, outcomes: { next, ...extra(outcomes) } });
    }
    for (const [at, { title, callers, outcomes }] of supporting.entries()) {
      contracts.set(`helper-${at}`, {
        kind: "supporting",
        title,
        invokedBy: [...new Set(callers.map((caller) => callerOf(at, caller)))],
        outcomes: { reported: { to: "invoker", when: "So" }, ...extra(outcomes.slice(1)) },
      });
    }
    const entry = [
      role(0),
      ...supporting.flatMap(({ callers }, at) => ((callers[0] ?? 0) < 10 ? `helper-${at}` : [])),
    ];
    if (entry.length > 1) {
      const starts = entry.map((to, at) => [`start-${at}`, { to, when: "So" }]);
      contracts.set("guide", { kind: "always", outcomes: Object.fromEntries(starts) });
    }
    return flowGraph(compileCrew({ version: 1, name: "crew", entry }, contracts));
  });

/** Skills named by their numbers, where `[0, 1]` is a mention of skill 1 by skill 0. */
export function mentions(skills: number, pairs: readonly (readonly [number, number])[]): Graph {
  return {
    nodes: Array.from({ length: skills }, (_, at) => ({ id: `s${at}`, label: `skill-${at}`, kind: "skill" })),
    edges: pairs.map(([from, to]) => ({ from: `s${from}`, to: `s${to}`, kind: "mention" })),
  };
}

export const mentionGraphs: fc.Arbitrary<Graph> = fc.integer({ min: 2, max: 40 }).chain((skills) => {
  const skill = fc.noBias(fc.nat(skills - 1));
  const pair = fc.tuple(skill, skill).filter(([from, to]) => from !== to);
  return fc
    .uniqueArray(pair, { selector: String, maxLength: 3 * skills, size: "max" })
    .map((pairs) => mentions(skills, pairs));
});
