// A draft as the text of its YAML files, with the source of each guess in a comment.

import { Document } from "yaml";
import { printable } from "../base/words.ts";
import { DONE, INVOKER } from "../crew/crew.ts";
import type { Draft, DraftRole } from "./draft.ts";
import type { Guess } from "./guesses.ts";

const LIMIT = 3;

const factFor = ({ to }: Guess): string => `${to}-done`;
const isRequiredCall = ({ kind, isRequired }: Guess): boolean => kind === "call" && isRequired;
const flow = (value: unknown): string =>
  new Document(value, { flow: true, aliasDuplicateObjects: false })
    .toString({ lineWidth: 0, flowCollectionPadding: !Array.isArray(value) })
    .trimEnd();
const comment = (guess: Guess): string => `  # guess: ${printable(guess.source)}\n`;
const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function crewFileText(name: string, { roles, entry }: Draft): string {
  const required = new Map(
    roles.flatMap(({ out }) => out.filter(isRequiredCall)).map((guess) => [guess.to, guess]),
  );
  const facts = [...required.values()].map(
    (guess) =>
      `${comment(guess)}  ${flow(factFor(guess))}: ${flow(`The work of ${guess.to} is finished.`)}\n`,
  );
  const entries = entry.map((role) => {
    const start = roles.find(({ name }) => name === role)?.into.find(({ kind }) => kind === "start");
    return `${start ? comment(start) : "  # guess: no earlier entry leads to it\n"}  - ${flow(role)}\n`;
  });
  return [
    `version: 1\nname: ${flow(name)}\ninteractive: false\n`,
    `entry:\n${entries.join("")}`,
    facts.length > 0 ? `facts:\n${facts.join("")}` : "facts: {}\n",
    "# With no powers, the guard checks the order of the roles but not what they write or run.\npowers: {}\n",
  ].join("");
}

export function contractText(role: DraftRole, { limited }: Draft): string {
  const { kind, out, into } = role;
  const callers = into.filter(({ kind }) => kind === "call");
  const requiredCalls = out.filter(isRequiredCall);
  const needs = requiredCalls.map(factFor);
  // Voided again, so that the calls are required each time the role is used.
  const waits = needs.length > 0 && { needs, voids: needs };
  const outcome = (name: string, value: object, guess?: Guess): string => {
    const doesWork = !guess?.isInstead;
    const sources = [...(guess ? [guess] : []), ...(doesWork ? requiredCalls : [])];
    return `${sources.map(comment).join("")}  ${flow(name)}: ${flow({ ...value, ...(doesWork && waits) })}\n`;
  };

  const handOffs = out.filter(({ kind }) => kind !== "call");
  const outcomes = handOffs.map((guess) => {
    const {
      to,
      when = kind === "always" ? `the description of ${to} fits the task` : "the work is finished",
    } = guess;
    const value = {
      to,
      when: sentence(when.replace(/^(?:if|when) /i, "")),
      ...(limited.has(guess) && { limit: LIMIT }),
    };
    return outcome(`to-${to}`, value, guess);
  });
  const forward = handOffs.filter((guess) => !limited.has(guess) && !guess.isInstead);
  if (kind === "supporting") {
    const gives = callers.filter(isRequiredCall).slice(0, 1).map(factFor);
    outcomes.push(
      outcome("finished", { to: INVOKER, when: "The work is finished", ...(gives.length > 0 && { gives }) }),
    );
  } else if (kind === "core" && forward.length < 2 && !forward.some(({ isRequired }) => isRequired)) {
    outcomes.push(outcome("finished", { to: DONE, when: "The work is finished" }));
  }
  const invokedBy = callers.map((guess) => `${comment(guess)}  - ${flow(guess.from)}\n`).join("");
  return `kind: ${kind}\n${invokedBy && `invokedBy:\n${invokedBy}`}outcomes:\n${outcomes.join("")}`;
}
