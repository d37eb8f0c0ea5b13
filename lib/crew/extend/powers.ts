// A team ties its facts to the base's powers by name, so a power that an upgrade adds would escape them.

import type { CrewFile } from "../crew.generated.ts";

type Changes = Pick<CrewFile, "facts" | "powers">;

export interface UndecidedPower {
  name: string;
  /** The power that the team tied a fact to, and how. */
  tied: string;
  key: "needs" | "voids";
  fact: string;
}

/** The base's powers that the team does not name, and that could take over paths or commands from one that it tied a fact to. */
export function undecidedPowers(base: CrewFile, { facts = {}, powers = {} }: Changes): UndecidedPower[] {
  const inBase = new Map(Object.entries(base.powers ?? {}));
  const ties = Object.entries(powers).flatMap(([tied, change]) =>
    (["needs", "voids"] as const).flatMap((key) => {
      const fact = change[key]?.find((name) => Object.hasOwn(facts, name));
      return fact === undefined ? [] : { tied, key, fact };
    }),
  );
  return [...inBase].flatMap(([name, { write, run }]) => {
    if (Object.hasOwn(powers, name)) return [];
    const tie = ties.find(({ tied }) => (write && inBase.get(tied)?.write) || (run && inBase.get(tied)?.run));
    return tie ? { name, ...tie } : [];
  });
}
