// Telling an answer to a role's menu from a new request.

import { type Crew, DONE, findRole } from "../crew/crew.ts";
import type { Run } from "../crew/step.ts";
import { menuOf } from "../crew/wording.ts";

/** Whatever follows these is part of the answer. */
const YES =
  /^(?:y|yes|yeah|yep|go ahead|go on|continue|proceed|do it|afk|sí|sim|oui|ja|да|はい|是|是的|好|好的|네)(?: |$)/;
/** These also start new requests, so they count only alone or before a yes. */
const OK = /^(?:ok|okay|sure|please|go|si)(?: |$)/;

/** `continue` for an answer that keeps the run going, `done` for one that ends it, and nothing for any other prompt. */
export function readAnswer(crew: Crew, run: Run, prompt: string): "continue" | "done" | undefined {
  const active = findRole(crew, run.role);
  // A supporting role with no menu has returned, so the menu was its caller's.
  const role = active?.interactive === false && run.caller ? findRole(crew, run.caller) : active;
  const menu = role ? menuOf(crew, role) : [];
  const text = plainWords(prompt).replace(OK, "");
  const [, number, rest] = /^(?:option )?(\d{1,2})(?: (.*)|$)/.exec(text) ?? [];
  const chosen = menu.find(({ label, outcome }, index) =>
    number
      ? Number(number) === index + 1 && !rest
      : text === plainWords(outcome.name) || ` ${text} `.includes(` ${plainWords(label)} `),
  );
  if (chosen?.outcome.to === DONE) return "done";
  return chosen || number || text === "" || YES.test(text) ? "continue" : undefined;
}

function plainWords(text: string): string {
  return text
    .slice(0, 200)
    .normalize("NFKC")
    .toLowerCase()
    .split(/[\s!-/:-@[-`{-~、。]+/)
    .join(" ")
    .trim();
}
