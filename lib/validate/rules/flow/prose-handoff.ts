import { isInside } from "../../../base/paths.ts";
import { type Crew, evidenceFor, findRole, giversOf, type Role, routerOf } from "../../../crew/crew.ts";
import { crewsOf } from "../../../crew/load.ts";
import { kitchen, supporting } from "../../crew-example.ts";
import { findDirections } from "../../directions.ts";
import { defineRule } from "../../rule.ts";

/** Any role may also load the router or a `standalone` role, and go back for a need whose evidence has lapsed. */
function leadsTo(crew: Crew, role: Role, target: Role): boolean {
  const { name, kind, standalone } = target;
  if (kind === "always" || standalone || target === role) return true;
  if (role.needs.some((fact) => evidenceFor(crew, fact) && giversOf(crew, fact).includes(target)))
    return true;
  const { calls, invokedBy, outcomes } = role;
  const others = role.kind === "always" ? crew.entry : [routerOf(crew), ...calls, ...invokedBy];
  return others.includes(name) || outcomes.some(({ to }) => to === name);
}

export const rule = defineRule({
  id: "flow/prose-handoff",
  severity: "warning",
  summary: "A role's own text tells the model to use a role that its contract does not lead to.",
  reason:
    "The proofs cover only the contract, so a route that exists only in prose is unproved, and the guard refuses it. Code blocks, examples and sentences that forbid the step are not reported. Only English is read.",
  *page({ skill, document }, { collection }) {
    if (skill.crewRoot === undefined || !isInside(skill.dir, document.file.path)) return;
    const crew = crewsOf(collection).find(({ roles }) => roles.get(skill.name)?.skill === skill)?.crew;
    const role = crew && findRole(crew, skill.name);
    if (!role) return;
    const isOffRoute = (name: string): boolean => {
      const target = findRole(crew, name);
      return target !== undefined && !leadsTo(crew, role, target);
    };
    for (const direction of findDirections(document, (name) => findRole(crew, name) !== undefined)) {
      const { name, namespace = crew.name } = direction;
      if (namespace !== crew.name || !isOffRoute(name)) continue;
      const addition =
        findRole(crew, name)?.kind === "core"
          ? `add an outcome with \`to: ${name}\` to its contract`
          : `add \`${role.name}\` to the \`invokedBy\` of \`${name}\``;
      yield {
        span: direction,
        message: `This sends the model to \`${name}\`, but the contract of \`${role.name}\` does not lead there.`,
        help: `Remove the instruction, or ${addition}.`,
      };
    }
  },
  examples: () => {
    const files = kitchen({ baker: supporting("taster") });
    const COOK = "skills/cook/SKILL.md";
    const saying = (text: string): typeof files => ({
      ...files,
      [COOK]: `${files[COOK]?.replace("<!--", `${text}\n\n<!--`)}`,
    });
    return [
      {
        title: "Shortcuts that only the prose has",
        files: saying(
          "If the guest is waiting, hand off to the waiter.\nFor a salad, go straight to `waiter`.\nUse `taster` or `baker`.\nInvoke kitchen:baker.",
        ),
        findings: [6, 7, 8, 9].map((line) => `${COOK}:${line}`),
      },
      {
        title: "A real route, a ban and a description",
        files: saying(
          "Hand off to `taster`.\nNever hand off to `waiter`.\nThe `waiter` skill serves the dish.",
        ),
        findings: [],
      },
    ];
  },
});
