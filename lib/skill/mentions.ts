import { basename, dirname, resolve } from "node:path";
import type { Span } from "../base/source-file.ts";
import { skillSetFolder } from "./groups.ts";
import type { Skill } from "./skill.ts";

/** A word that may name a skill, with what the text around it says. The span covers the name alone. */
export interface Mention extends Span {
  name: string;
  /** The `plugin` of `plugin:name`. */
  namespace: string | undefined;
  /** Written as `/name` or `$name`. */
  isCommand: boolean;
  /** Set off by backticks, bold or quotes. */
  markup: "code" | "bold" | "quotes" | undefined;
  /** The text says that it is one: "the name skill", "skill: name". */
  isCalledSkill: boolean;
  /** It follows words such as "hand off to". */
  isHandedTo: boolean;
  /** The line up to the mention, and after it, both without its markup. */
  before: string;
  after: string;
}

const REACH = 120;
const HAND_OFF =
  /\b(?:hand(?:s|ed|ing)?(?:[ -]?(?:off|over|back)| \w+ (?:off|over|back))? to|(?:delegate|route|escalate|defer)s?(?: \w+)? to|invoke|sub-skill:\W*use)(?: the)? $/i;
const SKILL_BEFORE =
  /(?:(?<![\w/.-]|this |each |every )(?:sub-)?skill(?: named| called)?|skills?\**:\**(?: use)?|技能[:：]?) ?$|\bSkill\($/i;
const SKILL_AFTER = /^ ?(?:(?:sub-?)?skill(?![\w/-])|技能|スキル|스킬)/i;

/** Reads the word at `start` as a mention. Nothing when it is part of a path, an address or a longer piece of code. */
export function mentionAt(text: string, start: number, name: string): Mention | undefined {
  const end = start + name.length;
  const head = text.slice(Math.max(start - REACH, 0), start);
  const line = head.slice(head.lastIndexOf("\n") + 1);
  const tail = text.slice(end, end + REACH).split(/[\r\n]/, 1)[0] as string;
  const [lead, opener = "", sigil, namespace] = /([`*"“']*)([/$])?(?:([a-z][\w-]*):)?$/.exec(
    line,
  ) as RegExpExecArray;
  const closer = (/^[`*"”']*/.exec(tail) as RegExpExecArray)[0];
  const before = line.slice(0, line.length - lead.length);
  const after = tail.slice(closer.length);
  if (opener === "" && /[\w/.@<{~-]$/.test(before)) return undefined;
  if (closer === "" && /^(?:[\w/>}=-]|[.:]\w)/.test(after)) return undefined;
  const wraps = (mark: RegExp): boolean => mark.test(opener) && mark.test(closer);
  const markup = wraps(/`/) ? "code" : wraps(/\*\*/) ? "bold" : wraps(/["“”']/) ? "quotes" : undefined;
  const isSetOff = markup !== undefined || sigil !== undefined || namespace !== undefined;
  return {
    start,
    end,
    name,
    namespace,
    isCommand: sigil !== undefined,
    markup,
    isCalledSkill: SKILL_AFTER.test(after) || (isSetOff && SKILL_BEFORE.test(before)),
    isHandedTo: HAND_OFF.test(before),
    before,
    after,
  };
}

/** The names by which a skill can be asked for. Agents differ on which of the two they go by. */
export function namesOf(skill: Skill): string[] {
  return [...new Set([skill.name, basename(skill.dir)])];
}

/** For each skill, the other skills that its SKILL.md mentions or links to. */
export function mentionGraph(skills: readonly Skill[]): Map<Skill, Skill[]> {
  const byDir = new Map(skills.map((skill) => [skill.dir, skill]));
  const sets = new Map(skills.map((skill) => [skill, skillSetFolder(skill)]));
  const byName = new Map<string, Skill[]>();
  for (const skill of skills) {
    for (const name of namesOf(skill)) byName.set(name, [...(byName.get(name) ?? []), skill]);
  }

  const mentioned = (skill: Skill): Skill[] => {
    const { document, file } = skill;
    const text = file.text.replaceAll("\xa0", " ");
    const targets = new Set<Skill | undefined>();
    for (const { 0: word, index } of document.body.matchAll(/[\p{L}\p{N}]+(?:[-_][\p{L}\p{N}]+)*/gu)) {
      const named = byName.get(word);
      if (!named || named.includes(skill)) continue;
      const mention = mentionAt(text, document.bodyStart + index, word);
      if (!mention || !meansSkill(mention)) continue;
      if (!mention.isCalledSkill && document.codeBlockAt(mention.start)) continue;
      targets.add(named.find((other) => sets.get(other) === sets.get(skill)) ?? closest(skill, named));
    }
    for (const { url } of document.localLinks) {
      const path = resolve(skill.dir, url.replace(/#.*/s, ""));
      targets.add(byDir.get(path) ?? byDir.get(dirname(path)));
    }
    return [...targets].filter((target): target is Skill => target !== undefined && target !== skill);
  };
  return new Map(skills.map((skill) => [skill, mentioned(skill)]));
}

/** A single word such as `review` has other meanings, so markup alone does not make it a skill. */
export function meansSkill({
  name,
  namespace,
  isCommand,
  markup,
  isCalledSkill,
  isHandedTo,
}: Mention): boolean {
  if (isCalledSkill || isHandedTo || namespace !== undefined) return true;
  return name.includes("-") ? isCommand || markup === "code" || markup === "bold" : isCommand;
}

/** The skill whose path shares the longest start with this one's; of those, the least deep. */
function closest(skill: Skill, others: readonly Skill[]): Skill | undefined {
  const shared = ({ dir }: Skill): number => dir.split("").findIndex((unit, at) => unit !== skill.dir[at]);
  return others.toSorted((a, b) => shared(b) - shared(a) || a.dir.length - b.dir.length)[0];
}
