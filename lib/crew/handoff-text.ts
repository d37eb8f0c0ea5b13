import { code, list } from "../base/words.ts";
import { calleesGiving } from "./calls.ts";
import { type Crew, DONE, evidenceFor, INVOKER, type Outcome, type Role, routerOf } from "./crew.ts";
import {
  describeBound,
  describeEvidence,
  describePower,
  describeTarget,
  inFlowOrder,
  markdownTable,
  menuOf,
  oneLine,
} from "./wording.ts";

/** The part of a role's SKILL.md that tells the agent its contract. Every word costs context, on every use of the role. */
export function handoffText(crew: Crew, role: Role): string {
  if (role.kind === "always") return `## Contract\n\n${entries(role)}`;
  const isRouter = role.name === routerOf(crew);
  return [
    "## Contract",
    needs(crew, role),
    ...powers(crew, role),
    calls(crew, role),
    ...role.outcomes.map((outcome) => requiredCalls(crew, role, outcome)),
    isRouter && standalones(crew),
    evidence(crew, role),
    ending(crew, role),
    crew.interactive !== false && (isRouter ? routing(crew) : afk(crew)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function entries({ outcomes }: Role): string {
  const intro = "This skill does not change what you may do.";
  const rows = outcomes.map(({ to, when }) => [when, to === DONE ? "nothing" : code(to)]);
  if (rows.length === 0) return intro;
  return `${intro} **To start a task,** load the skill that fits.\n\n${markdownTable(["When", "Load"], rows)}`;
}

function sentenceFor({ facts }: Crew, fact: string): string {
  return oneLine(Object.hasOwn(facts, fact) ? `${facts[fact]}` : fact).replace(/[^.!?。]$/, "$&.");
}

function needs(crew: Crew, role: Role): string | undefined {
  if (role.needs.length === 0) return undefined;
  const sentences = role.needs.map((fact) => sentenceFor(crew, fact));
  const files = role.needs.flatMap((fact) => evidenceFor(crew, fact) ?? []).map(describeEvidence);
  const shown = files.length > 0 ? ` Evidence: ${files.join("; ")}.` : "";
  const unless = role.standalone ? `, unless ${oneLine(role.standalone)}` : "";
  return `**Needs${unless}:** ${sentences.join(" ")}${shown} If not, say so, and go on only if the user asks for that.`;
}

function standalones(crew: Crew): string {
  return inFlowOrder(crew)
    .flatMap(({ name, standalone }) =>
      standalone ? `**Load** ${code(name)} at once if ${oneLine(standalone)}.` : [],
    )
    .join(" ");
}

function evidence(crew: Crew, { outcomes }: Role): string {
  return [...new Set(outcomes.flatMap(({ gives }) => gives))]
    .flatMap((fact) => {
      const shown = evidenceFor(crew, fact);
      const names = outcomes.filter(({ gives }) => gives.includes(fact)).map(({ name }) => code(name));
      return shown ? `**Write** ${describeEvidence(shown)} before ${list(names, "or")}.` : [];
    })
    .join(" ");
}

function powers(crew: Crew, role: Role): string[] {
  const describe = (held: boolean): string =>
    crew.powers
      .filter(({ name }) => role.may.includes(name) === held)
      .map(describePower)
      .filter(Boolean)
      .join("; ");
  const [may, mayNot] = [describe(true), describe(false)];
  return [may && `**You may:** ${may}.`, mayNot && `**You may not:** ${mayNot}.`];
}

function calls(crew: Crew, role: Role): string | undefined {
  if (role.calls.length === 0) return undefined;
  const items = role.calls.map((name) => {
    const when = crew.roles[name]?.callWhen;
    return `- ${code(name)}${when ? `: ${oneLine(when)}` : ""}`;
  });
  return `**You may call** these skills, by loading them. Do so when:\n\n${items.join("\n")}`;
}

function requiredCalls(crew: Crew, role: Role, { name, needs }: Outcome): string | undefined {
  if (!needs?.length) return undefined;
  const items = needs.map((fact) => {
    const callees = calleesGiving(crew, role, fact).map(({ name }) => code(name));
    return `- ${list(callees, "or") || "no skill"}: ${sentenceFor(crew, fact)}`;
  });
  return `**You must call** these before ${code(name)}, until all of this is true:\n\n${items.join("\n")}`;
}

function ending(crew: Crew, role: Role): string {
  const row = (outcome: Outcome, allTheWay?: string): string[] => {
    const bound = describeBound(outcome);
    const next =
      action(crew, role, outcome) + (bound ? ` (${bound}${outcome.manual ? "" : ", then ask"})` : "");
    return allTheWay
      ? [
          code(outcome.name),
          `Say that this ${allTheWay}`,
          `${next}, and show no later menu: take each outcome`,
        ]
      : [code(outcome.name), outcome.when, next];
  };
  if (!role.interactive) {
    const table = markdownTable(
      ["Outcome", "When", "Next"],
      role.outcomes.map((outcome) => row(outcome)),
    );
    const noMenu = crew.interactive === false ? "" : ", with no menu";
    return `**To finish,** name the outcome that holds and hand off at once${noMenu}.\n\n${table}`;
  }
  const options = menuOf(crew, role).map(({ label, outcome, allTheWay }, index) => [
    `${index + 1}. ${label}`,
    ...row(outcome, allTheWay),
  ]);
  const table = markdownTable(["Option", "Recommend for", "When", "Once chosen"], options);
  return `**To finish,** name the outcome that holds, show these options as a menu with its option recommended, and wait, unless the user has already chosen or the text above says not to.\n\n${table}`;
}

function action({ entry }: Crew, { name, invokedBy }: Role, { to }: Outcome): string {
  if (to === DONE) return "stop";
  if (to !== INVOKER) return `load ${code(to)}`;
  const resume = `resume as ${list(invokedBy.map(code), "or")}${invokedBy.length > 1 ? ", whichever called" : ""}`;
  if (!entry.includes(name)) return resume;
  return invokedBy.length > 0 ? `${resume}; if you were not called, stop` : "stop";
}

function afk(crew: Crew): string {
  if (crew.afk === "direct")
    return '**In AFK mode** (the user said "AFK") ask nothing: name your outcome and take it at once.';
  return `**In AFK mode** (the user said "AFK") skip menus and questions: name your outcome or blocker, and load ${code(routerOf(crew))}.`;
}

const BLOCKED =
  "A real blocker or a spent limit ends the run, with a note on what is done, what blocks and what the user must decide.";

function routing(crew: Crew): string {
  if (crew.afk === "direct")
    return `${afk(crew)} Every role then follows its own table, without loading this skill again. ${BLOCKED}`;
  const others = inFlowOrder(crew).filter(({ name, kind }) => name !== routerOf(crew) && kind !== "always");
  const onlyReturns = ({ outcomes }: Role): boolean =>
    outcomes.every(({ to, limit }) => to === INVOKER && !limit);
  const route = (outcome: Outcome): string =>
    `${code(outcome.name)} → ${describeTarget(outcome)}${outcome.limit ? ` (${describeBound(outcome)})` : ""}`;
  const rows = others
    .filter((role) => !onlyReturns(role))
    .map(({ name, outcomes }) => [
      code(name),
      outcomes
        .filter(({ manual }) => !manual)
        .map(route)
        .join("; "),
    ]);
  if (others.some(onlyReturns)) rows.push(["any other", "its caller"]);
  const intro = `**In AFK mode** (the user said "AFK") there are no menus or questions, and you route. Take your own outcome at once. When a role comes back with its outcome, only load the next. ${BLOCKED}`;
  return rows.length > 0 ? `${intro}\n\n${markdownTable(["Back from", "Next"], rows)}` : intro;
}
