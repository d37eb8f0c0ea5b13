import { type Crew, evidenceFor, powersOf, type Role } from "../crew/crew.ts";
import { describeEvidence, describePower } from "../crew/wording.ts";

/** A role's powers, and the crew's other powers, in words that complete "It may …". */
export function powersInWords(crew: Crew, role: Role): { may: string[]; mayNot: string[] } {
  if (role.kind === "always") return { may: [], mayNot: [] };
  const held = powersOf(crew, role);
  return {
    may: held.map(describePower),
    mayNot: crew.powers.filter((power) => !held.includes(power)).map(describePower),
  };
}

export function factInWords(crew: Crew, name: string): string {
  const evidence = evidenceFor(crew, name);
  const sentence = Object.hasOwn(crew.facts, name) ? crew.facts[name] : "";
  return `\`${name}\` ${sentence}${evidence ? ` Evidence: ${describeEvidence(evidence)}.` : ""}`;
}
