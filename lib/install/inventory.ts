import type { AgentId } from "../agents/agent.ts";
import { agents } from "../agents/registry.ts";
import { groupBy } from "../base/group-by.ts";
import { count, list } from "../base/words.ts";
import { Folders } from "./folders.ts";
import { describeHooks, hooksOf, type InstalledHooks } from "./hooks/status.ts";
import { readRecord } from "./journal.ts";
import { pathOf } from "./record.ts";
import { formatBlocks, nameHolders } from "./report.ts";
import { type Scope, showPath } from "./scope.ts";
import { type LocalEdits, localEdits } from "./survey.ts";

export interface InstalledSkill extends LocalEdits {
  name: string;
  scope: "user" | "project";
  folder: string;
  path: string;
  /** The agents that it was installed for, and `target` if `--target` named its folder. */
  installedFor: string[];
  /** Every agent that reads its folder. */
  readBy: AgentId[];
  source: string;
  crew?: string;
  link?: string;
}

/** What `list` shows. */
export interface Inventory {
  skills: InstalledSkill[];
  hooks: InstalledHooks[];
}

export function readInventory(scopes: readonly Scope[]): Inventory {
  const hooks = scopes.flatMap((scope) => agents.flatMap((agent) => hooksOf(agent, scope) ?? []));
  return { skills: scopes.flatMap(skillsIn), hooks };
}

function skillsIn(scope: Scope): InstalledSkill[] {
  const folders = new Folders(scope);
  return readRecord(scope).skills.map((copy) => ({
    name: copy.name,
    scope: scope.project ? "project" : "user",
    folder: copy.folder,
    path: pathOf(copy),
    installedFor: copy.for,
    readBy: agents.filter((agent) => folders.reads(agent, copy.folder)).map(({ id }) => id),
    source: copy.source,
    crew: copy.crew,
    link: copy.link,
    ...localEdits(copy, scope),
  }));
}

export function formatInventory({ skills, hooks }: Inventory, scopes: readonly Scope[]): string {
  if (skills.length + hooks.length === 0)
    return "Nothing is installed. `crewloop install` installs the crew.\n";
  const groups = groupBy(skills, ({ folder, source, installedFor }) =>
    [folder, source, installedFor].join("\0"),
  );
  return formatBlocks([
    ...[...groups.values()].map((group) => {
      const { folder, source, installedFor, scope } = group[0] as InstalledSkill;
      const where = showPath(folder, scope === "project" ? scopes.at(-1) : {});
      const width = group.reduce((widest, { name }) => Math.max(widest, name.length), 0);
      return [
        `${where} (${nameHolders(installedFor)}): ${count(group.length, "skill")} from ${source}`,
        ...group.map((skill) => `  ${skill.name.padEnd(width)}  ${describe(skill)}`.trimEnd()),
      ];
    }),
    hooks.map((own) => `${nameHolders([own.agent])}: ${describeHooks(own, scopes)}`),
  ]);
}

function describe({ state, link, changed, added, missing }: InstalledSkill): string {
  if (state === "gone") return "gone";
  if (state === "replaced") return "replaced by something else";
  if (link) return `→ ${link}`;
  return Object.entries({ changed, added, missing })
    .flatMap(([how, paths]) => (paths.length > 0 ? `${how} ${list(paths)}` : []))
    .join("; ");
}
