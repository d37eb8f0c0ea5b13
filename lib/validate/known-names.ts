import { basename, dirname, join, sep } from "node:path";
import { isBuiltInSkill } from "../agents/built-ins.ts";
import { nearest } from "../base/nearest.ts";
import { ancestors, isInside } from "../base/paths.ts";
import type { Collection } from "../skill/collection.ts";
import { SKILL_FILE, SKIPPED_FOLDERS } from "../skill/discover.ts";
import { namesOf } from "../skill/mentions.ts";
import { pluginOwning } from "../skill/plugin/find.ts";
import type { Plugin } from "../skill/plugin/plugin.ts";
import type { Skill } from "../skill/skill.ts";

/** Where plugins and agents keep the other things that text hands work to. */
const COMPANION_FOLDERS = ["commands", "agents", "prompts", "workflows"];
/** Each of these questions reads the whole collection, so a flood of them is answered only in part. */
const [MAX_COMPARED, MAX_PREFIXES] = [500, 20];

/** As much of a skill as a hand-off to it needs. */
interface Target {
  dir: string;
  /** It has `disable-model-invocation: true`. */
  isManual: boolean;
}

/** The names that a hand-off may use: the collection's skills, and what lies beside them on disk. */
export class KnownNames {
  private static readonly instances = new WeakMap<Collection, KnownNames>();
  /** Grows as skills folders are searched. */
  readonly skills: Set<string> = new Set();
  private readonly collection: Collection;
  private readonly targets = new Map<string, Target[]>();
  private readonly manual = new Set<string>();
  private readonly parts = new Map<Plugin, Set<string>>();
  private readonly plugins: Map<string, Plugin[]>;
  private readonly loaded: Set<string>;
  private readonly companions = new Set<string>();
  private readonly searched = new Set<string>();
  private readonly homes = new Set<string>();
  private readonly byEnd = new Map<string, string[]>();
  private readonly matches = new Map<string, string | undefined>();
  private readonly prefixes = new Map<string, boolean>();

  private constructor(collection: Collection) {
    this.collection = collection;
    for (const skill of collection.skills) {
      const isManual = skill.fields["disable-model-invocation"] === true;
      for (const name of namesOf(skill)) this.add(name, { dir: skill.dir, isManual });
    }
    this.plugins = new Map();
    for (const plugin of collection.plugins) {
      for (const name of plugin.names) this.plugins.set(name, [...(this.plugins.get(name) ?? []), plugin]);
    }
    this.loaded = new Set(collection.skills.map(({ dir, location }) => location?.realDir ?? dir));
  }

  static of(collection: Collection): KnownNames {
    if (!KnownNames.instances.has(collection))
      KnownNames.instances.set(collection, new KnownNames(collection));
    return KnownNames.instances.get(collection) as KnownNames;
  }

  /** Whether a skill, command, subagent, workflow or plugin of this name is within reach of `from`, or built in. */
  has(name: string, from: Skill): boolean {
    if (this.skills.has(name) || this.plugins.has(name) || isBuiltInSkill(name)) return true;
    this.searchFrom(from);
    if (this.skills.has(name) || this.companions.has(name)) return true;
    const plugin = pluginOwning(from.dir, this.collection.disk);
    return plugin !== undefined && this.offers(plugin, name);
  }

  /** The plugin that `/prefix:` means, if it is here. */
  plugin(prefix: string, from: Skill): Plugin | undefined {
    const own = pluginOwning(from.dir, this.collection.disk);
    const [plugin, ...others] = own?.names.includes(prefix) ? [own] : (this.plugins.get(prefix) ?? []);
    return others.length === 0 ? plugin : undefined;
  }

  /** Whether a plugin has a skill, command, subagent or workflow of this name. */
  offers(plugin: Plugin, name: string): boolean {
    const { root } = plugin;
    if (!this.parts.has(plugin)) {
      this.addSkills(root, 3);
      const names = [...plugin.commands, ...plugin.subagents, ...plugin.workflows].map((part) => part.name);
      const declared = plugin.commands.flatMap(({ fields }) => fields.name ?? []);
      this.parts.set(
        plugin,
        new Set([...names, ...declared].flatMap((all) => [all, all.replace(/.*:/, "")])),
      );
    }
    return (
      this.parts.get(plugin)?.has(name) ||
      this.targets.get(name)?.some(({ dir }) => isInside(root, dir)) ||
      // A symlinked skill was loaded from its real folder.
      this.collection.disk.lookup(root, join(root, "skills", name)).found
    );
  }

  /** The names of the skills within reach of `from` that only the user may start. */
  manualNames(from: Skill): ReadonlySet<string> {
    this.searchFrom(from);
    return this.manual;
  }

  /** Of the skills with this name, the one in the same plugin, mirror or translation as `from`. */
  closest(name: string, from: Skill): Target | undefined {
    const targets = this.targets.get(name) ?? [];
    for (const folder of ancestors(from.dir)) {
      const target = targets.find(({ dir }) => isInside(folder, dir));
      if (target) return target;
    }
    return undefined;
  }

  nearest(name: string): string | undefined {
    if (!this.matches.has(name) && this.matches.size < MAX_COMPARED) {
      // Collections often add a prefix to their names and leave the prose as it was.
      const prefixed = this.byEnd.get(`…${name.slice(-3)}`)?.find((real) => real.endsWith(`-${name}`));
      this.matches.set(name, nearest(name, this.skills, 2) ?? prefixed ?? nearest(name, this.skills));
    }
    return this.matches.get(name);
  }

  /** Whether a name is one slip of the fingers from a skill's: a letter added, dropped, changed or swapped. */
  isMisspelling(name: string, from: Skill): boolean {
    if (name.length < 7) return false;
    this.searchFrom(from);
    // A slip spares one end of the name, so only names that share an end are compared.
    return endsOf(name).some((end) => this.byEnd.get(end)?.some((real) => isTypo(name, real)));
  }

  /** Whether the collection's text puts `prefix:` before its own skills. */
  isOwnPrefix(prefix: string): boolean {
    if (!this.prefixes.has(prefix)) {
      const use = new RegExp(`\\b${prefix}:([\\w-]+)`, "g");
      const namesOwn = ({ file }: Skill): boolean =>
        file.text.includes(`${prefix}:`) &&
        [...file.text.matchAll(use)].some(([, name = ""]) => this.skills.has(name));
      this.prefixes.set(prefix, this.prefixes.size < MAX_PREFIXES && this.collection.skills.some(namesOwn));
    }
    return this.prefixes.get(prefix) === true;
  }

  private searchFrom({ dir, location }: Skill): void {
    for (const folder of [dir, location?.realDir ?? dir])
      this.searchAround(dirname(folder), location?.root ?? folder);
  }

  private searchAround(parent: string, root: string): void {
    if (this.searched.has(parent)) return;
    this.searched.add(parent);
    const above = [...ancestors(parent)];
    const skillsFolder = above.slice(0, 3).find((folder) => basename(folder) === "skills");
    if (!skillsFolder) this.addSkills(parent, 1);
    const home = skillsFolder ? dirname(skillsFolder) : parent;
    const homes = above.filter((folder) => folder === home || isInside(root, folder));
    // Plugins of one marketplace, and the folders of several agents in one project, refer to each other.
    const isPlugin = (folder: string): boolean => this.collection.disk.list(folder).has(".claude-plugin");
    // A plugin that stands alone has other people's repositories beside it, not a marketplace.
    const isOneOfMany =
      basename(dirname(home)) === "plugins" ||
      (isPlugin(home) && [dirname(home), dirname(dirname(home))].some(isPlugin));
    if (skillsFolder && (isOneOfMany || basename(home).startsWith("."))) {
      homes.push(
        ...this.subfolders(dirname(home)).filter((folder) => isOneOfMany || basename(folder).startsWith(".")),
      );
    }
    for (const folder of homes) this.addHome(folder);
  }

  private addHome(home: string): void {
    if (this.homes.has(home)) return;
    this.homes.add(home);
    const { disk } = this.collection;
    const listing = disk.list(home);
    if (listing.has("skills")) {
      this.companions.add(basename(home));
      this.addSkills(join(home, "skills"), 3);
    }
    for (const folder of COMPANION_FOLDERS.filter((name) => listing.has(name))) {
      const path = join(home, folder);
      for (const group of [path, ...this.subfolders(path)]) {
        for (const name of disk.list(group).keys()) this.companions.add(name.replace(/\..*/, ""));
      }
    }
  }

  private addSkills(folder: string, depth: number): void {
    for (const dir of this.subfolders(folder)) {
      if (this.loaded.has(dir)) continue;
      this.loaded.add(dir);
      if (this.collection.disk.list(dir).has(SKILL_FILE)) {
        // A glance at the name is enough, and hundreds of siblings need not be parsed.
        const [top = ""] = this.collection.disk.read(join(dir, SKILL_FILE)).text.split("\n---", 1);
        const declared = /^name:[ \t]*["']?([^\s"']+)/m.exec(top)?.[1];
        const isManual = /^disable-model-invocation:[ \t]*true\b/m.test(top);
        for (const name of new Set([basename(dir), declared ?? basename(dir)]))
          this.add(name, { dir, isManual });
      } else if (depth > 1) {
        this.addSkills(dir, depth - 1);
      }
    }
  }

  private add(name: string, target: Target): void {
    if (target.isManual) this.manual.add(name);
    if (this.targets.get(name)?.push(target)) return;
    this.targets.set(name, [target]);
    this.skills.add(name);
    for (const end of endsOf(name)) {
      if (!this.byEnd.get(end)?.push(name)) this.byEnd.set(end, [name]);
    }
  }

  private subfolders(folder: string): string[] {
    return [...this.collection.disk.list(folder)].flatMap(([name, kind]) =>
      (kind === "folder" || kind === "symlink") && !SKIPPED_FOLDERS.has(name) ? folder + sep + name : [],
    );
  }
}

function endsOf(name: string): string[] {
  return [`${name.slice(0, 3)}…`, `…${name.slice(-3)}`];
}

function isTypo(typed: string, real: string): boolean {
  if (Math.abs(typed.length - real.length) > 1) return false;
  let at = 0;
  while (at < typed.length && typed[at] === real[at]) at++;
  const [a, b] = [typed.slice(at), real.slice(at)];
  // `reviews` beside `review` is another word, and `step-2` beside `step-1` another thing.
  if (/^\d/.test(a) || (!typed.includes("-") && a.length + b.length <= 2)) return false;
  const isSwap = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return isSwap || a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1);
}
