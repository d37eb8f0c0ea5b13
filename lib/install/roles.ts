import { PROJECT_CREW } from "../crew/extend/base.ts";
import { readCrews } from "../crew/installed.ts";
import { someOf } from "./names.ts";
import { copiesAfter, type Plan } from "./plan.ts";
import { flagOf } from "./scope.ts";

/**
 * Takes out of a plan the skills that would replace some of a crew's roles and leave the rest. The guard would not
 * know them as those roles, so a run could neither be held to their powers nor get past them.
 */
export function keepRoles(plan: Plan): void {
  for (const { crew } of readCrews(plan.scope.state)) {
    const taken = plan.skills.filter(
      ({ before, after }) => before?.crew === crew.name && after && after.crew !== crew.name,
    );
    const names = new Set(taken.map(({ name }) => name));
    // Another version of the whole crew brings its own entry.
    const isNewVersion = taken.some(({ name, after }) => after?.crew && crew.entry.includes(name));
    const hasRest = copiesAfter(plan).some((copy) => copy.crew === crew.name && !names.has(copy.name));
    if (names.size === 0 || isNewVersion || !hasRest) continue;
    plan.skills = plan.skills.filter(({ name }) => !names.has(name));
    plan.skipped.push({
      name: someOf([...names], 5),
      message: `It would replace a role of the installed crew ${crew.name} with a skill that is not part of that crew.`,
      help: `To change a role's text, put its folder in ${PROJECT_CREW}/skills/ of a crew that extends this one. Or first run \`crewloop uninstall${flagOf(plan.scope)}\` with \`--skill\` and its name.`,
    });
  }
}
