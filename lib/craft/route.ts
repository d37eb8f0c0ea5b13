import { join } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { packageRoot } from "../base/package.ts";
import { relativePosix } from "../base/paths.ts";
import { list } from "../base/words.ts";
import { helpersOf } from "../crew/calls.ts";
import { type Crew, DONE, findRole, type Outcome, type Role } from "../crew/crew.ts";
import { crewIn } from "../crew/extend/base.ts";
import { loadWithBases } from "../crew/extend/collection.ts";
import { type CrewSource, crewsOf, requireCrew } from "../crew/load.ts";
import { certainFacts } from "../crew/needs.ts";
import { powerForPath } from "../crew/powers.ts";
import { withRequiredCalls } from "../crew/required-calls.ts";
import { explore } from "../crew/states.ts";
import { enter, type Run, type Step, step } from "../crew/step.ts";
import { CREW_FILE } from "../skill/discover.ts";
import type { Skill } from "../skill/skill.ts";
import { requireProved } from "../validate/project.ts";
import type { Change } from "./git.ts";
import { CRAFT_FOLDER } from "./project.ts";

/** The part of a crew that a story passes through. */
export class Route {
  readonly crew: Crew;
  readonly build: Role;
  readonly review: Role;
  readonly ship: Role;
  readonly start: Run;
  readonly #source: CrewSource;
  readonly #plan: string;
  /** Roles that lead on to shipping without building again. */
  readonly #onward = new Set<string>();
  /** Roles that a run meets on its way to the first build. */
  readonly #earlier = new Set<string>();

  /** The project's own crew if it has one, or else the bundled one. */
  constructor(project: string, plan: string) {
    this.#plan = relativePosix(project, plan);
    const root = crewIn(project) ?? packageRoot;
    const [source] = crewsOf(requireProved(loadWithBases(join(root, CREW_FILE))));
    const crew = source && requireCrew(source);
    if (!source || !crew?.craft) {
      throw new CrewLoopError(
        `${join(root, CREW_FILE)} does not say which roles the loop uses.`,
        "Add `craft: { build: ROLE, review: ROLE, ship: ROLE }`.",
      );
    }
    this.#source = source;
    this.crew = crew;
    this.build = this.role(crew.craft.build);
    this.review = this.role(crew.craft.review);
    this.ship = this.role(crew.craft.ship);
    const facts = new Set([
      ...this.build.needs,
      ...(certainFacts(crew, explore(crew))[this.build.name] ?? []),
    ]);
    this.start = enter(crew, { role: this.build.name, facts: [...facts], taken: {} }).run;

    for (const name of this.#onward.add(this.ship.name)) {
      for (const role of Object.values(crew.roles))
        if (role !== this.build && this.offered(role).some(({ to }) => to === name))
          this.#onward.add(role.name);
    }
    const meet = (name: string): unknown =>
      name === this.build.name || this.#onward.has(name) || this.#earlier.add(name);
    crew.entry.forEach(meet);
    for (const name of this.#earlier) for (const { to } of findRole(crew, name)?.outcomes ?? []) meet(to);
    if (new Set([this.build, this.review, this.ship]).size < 3 || !this.#onward.has(this.review.name)) {
      throw new CrewLoopError(
        `In ${join(root, CREW_FILE)}, \`craft\` does not lead from a build through a review to shipping.`,
        "Name three different roles, and give the reviewer a way to the shipper that is not `manual`.",
      );
    }
    if (this.ship.outcomes.some(({ to, needs }) => to === DONE && needs?.length)) {
      throw new CrewLoopError(
        `\`${this.ship.name}\` has required calls, but the loop makes the commit itself and would skip them.`,
        `Require them on an outcome of \`${this.review.name}\` instead, or make them core roles.`,
      );
    }
  }

  role(name: string): Role {
    return findRole(this.crew, name) as Role;
  }

  skill({ name }: Role): Skill {
    return this.#source.roles.get(name)?.skill as Skill;
  }

  /** Nobody is there to choose a manual outcome. */
  offered(role: Role): Outcome[] {
    return role.outcomes.filter(({ manual }) => !manual);
  }

  /** Takes an outcome. The agent made the calls that it requires inside its own step. */
  take(start: Run, { name }: Outcome): Step {
    let last: Step = { run: start, unmet: [] };
    for (const move of withRequiredCalls(this.crew, start, [{ kind: "outcome", name }])) {
      const next = step(this.crew, last.run, move);
      last = { ...next, unmet: [...(next.blockedBy ?? []), ...next.unmet] };
      if (last.unmet.length > 0) break;
    }
    return last;
  }

  leadsOn({ to }: Outcome): boolean {
    return this.#onward.has(to);
  }

  /** Whether it ends the run unshipped, or leads back to before the build. */
  leaves({ to }: Outcome): boolean {
    return to === DONE || this.#earlier.has(to);
  }

  /** Supporting roles work inside their caller's step, so their powers count as its own. */
  powersWithin(role: Role): Set<string> {
    return new Set([role, ...helpersOf(this.crew, role)].flatMap(({ may }) => may));
  }

  /** What a role's diff touches without the power to, if anything. No role may touch the runner's own files. */
  forbidden(role: Role, changes: readonly Change[]): { paths: string[]; fault: string } | undefined {
    const within = this.powersWithin(role);
    const paths = changes
      .map(({ path }) => path)
      .filter((path) => {
        const power = powerForPath(this.crew, path);
        const isRunners = path === this.#plan || path.split("/")[0]?.toLowerCase() === CRAFT_FOLDER;
        return isRunners || (power && !within.has(power.name));
      });
    if (paths.length === 0) return undefined;
    return { paths, fault: `${role.name} may not change ${list(paths.slice(0, 20))}. That edit was undone.` };
  }
}
