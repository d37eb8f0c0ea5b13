import { code, list } from "../base/words.ts";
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
  const isRouter = role.name === routerOf(crew);
  return [
    "## Contract",
    needs(crew, role),
    ...powers(crew, role),
    calls(crew, role),
    isRouter && standalones(crew),
    evidence(crew, role),
    ending(crew, role),
    isRouter ? routing(crew) : afk(crew),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function needs(crew: Crew, role: Role): string | undefined {
  const { facts } = crew;
  if (role.needs.length === 0) return undefined;
  const sentences = role.needs.map((fact) =>
    oneLine(Object.hasOwn(facts, fact) ? `${facts[fact]}` : fact).replace(/[^.!?。]$/, "$&."),
  );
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

function ending(crew: Crew, role: Role): string {
  const row = (outcome: Outcome, allTheWay?: string): string[] => {
    const bound = describeBound(outcome);
    const next = action(role, outcome) + (bound ? ` (${bound}${outcome.manual ? "" : ", then ask"})` : "");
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
    return `**To finish,** name the outcome that holds and hand off at once, with no menu.\n\n${table}`;
  }
  const options = menuOf(crew, role).map(({ label, outcome, allTheWay }, index) => [
    `${index + 1}. ${label}`,
    ...row(outcome, allTheWay),
  ]);
  const table = markdownTable(["Option", "Recommend for", "When", "Once chosen"], options);
  return `**To finish,** name the outcome that holds, show these options as a menu with its option recommended, and wait, unless the user has already chosen or the text above says not to.\n\n${table}`;
}

function action({ invokedBy }: Role, { to }: Outcome): string {
  if (to === DONE) return "stop";
  if (to !== INVOKER) return `load ${code(to)}`;
  return `resume as ${list(invokedBy.map(code), "or")}${invokedBy.length > 1 ? ", whichever called" : ""}`;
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
  const others = inFlowOrder(crew).filter(({ name }) => name !== routerOf(crew));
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
