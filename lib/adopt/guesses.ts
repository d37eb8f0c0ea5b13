// What each skill's prose says about the others. Every guess keeps the line that it came from.

import { dirname } from "node:path";
import { isInside, relativePosix } from "../base/paths.ts";
import type { SourceFile, Span } from "../base/source-file.ts";
import { truncate } from "../base/words.ts";
import type { Disk } from "../skill/disk.ts";
import { mentionAt } from "../skill/mentions.ts";
import { pagesOf } from "../skill/pages.ts";
import type { Skill } from "../skill/skill.ts";
import { type Direction, findDirections } from "../validate/directions.ts";
import { headingAbove, leadIn } from "../validate/prose.ts";

export interface Guess {
  from: string;
  to: string;
  /** `start`: a skill that is always loaded points to where work starts. */
  kind: "hand-off" | "call" | "start";
  /** The prose gives an order with no condition on it. */
  isRequired: boolean;
  /** The other skill replaces this one, whose own work is skipped. */
  isInstead?: boolean;
  /** It comes from another page than the SKILL.md. */
  isFromPage?: boolean;
  /** The condition that the prose puts on it, if it has one. */
  when?: string;
  /** The plugin name that was written before the skill's. */
  namespace?: string;
  /** The file, the line's number and its text. */
  source: string;
}

const ALWAYS_LOADED =
  /\bstart(?:ing)? (?:of )?(?:an?y?|every|each) (?:new )?(?:conversation|session)|\balways[ -](?:loaded|active|on)\b|\bwhich skill\b/i;
const MOVES_ON = /\b(?:next step|transition|terminal state|afterwards)\b/i;
const LAST_SECTION = /\b(?:hand-?off|next steps?|after|finish|complete|wrap[ -]up|what['’]?s next)\b/i;
const CONDITION = /\b(?:if|when|whenever|unless|where)\b[^,.:;()—]*|^\W*for\b[^,.:;()—]*/i;
/** As in "- **Stays local**: there is no remote. Use …", which is one case among several. */
const LABELLED_ITEM = /^\s*[-*+] \*\*[^*]+\*\*[^.`]*\. /;
const HEDGE = /\b(?:optional(?:ly)?|consider|can|may|might|could|or|as needed)\b|\?/i;
const INSISTS = /\b(?:required|must|mandatory|ensure|always|once done|before \w+ing)\b/i;

export function isAlwaysLoaded({ description }: Skill): boolean {
  return ALWAYS_LOADED.test(description);
}

/** One guess for each skill that `skill` leads to. */
export function guessesOf(skill: Skill, names: ReadonlySet<string>, disk: Disk): Guess[] {
  const isOther = (name: string): boolean => name !== skill.name && names.has(name);
  const guesses = isAlwaysLoaded(skill)
    ? startsOf(skill, isOther)
    : findDirections(skill.document, isOther).map((direction) => fromDirection(skill, skill.file, direction));
  const weight = ({ kind, isRequired, when }: Guess): number =>
    kind === "hand-off" ? 2 + Number(when !== undefined) : Number(isRequired);
  const byTarget = new Map<string, Guess>();
  for (const guess of guesses) {
    const earlier = byTarget.get(guess.to);
    if (!earlier || weight(guess) > weight(earlier)) byTarget.set(guess.to, guess);
  }
  // The skill's other pages are read only in some runs, so they add routes and require none.
  for (const { document, isNotes } of isAlwaysLoaded(skill) ? [] : pagesOf(skill, disk).slice(1)) {
    if (isNotes || !isInside(skill.dir, document.file.path)) continue;
    for (const direction of findDirections(document, isOther)) {
      if (!byTarget.has(direction.name))
        byTarget.set(direction.name, {
          ...fromDirection(skill, document.file, direction),
          isRequired: false,
          isFromPage: true,
        });
    }
  }
  return [...byTarget.values()];
}

function fromDirection(skill: Skill, file: SourceFile, direction: Direction): Guess {
  const { text } = file;
  const { name, namespace, start, passesWork, sentence } = direction;
  const [before, after] = [plain(sentence.before), plain(sentence.after)];
  const lead = /^\s*[-*+] /.test(lineAt(text, start)) ? plain(leadIn(text, start)) : "";
  const when = [before, after, lead].map((part) => CONDITION.exec(part)?.[0].trim()).find(Boolean);
  const isInstead = /\binstead(?: of this\b|\W*$)/.test(after);
  const movesOn =
    isInstead ||
    passesWork ||
    MOVES_ON.test(`${before} ${after}`) ||
    LAST_SECTION.test(headingAbove(text, start));
  const isOneCase = LABELLED_ITEM.test(lineAt(text, start));
  const isOrder = INSISTS.test(`${before} ${after}`) || !(isOneCase || /\p{L}/u.test(before));
  return {
    from: skill.name,
    to: name,
    kind: movesOn ? "hand-off" : "call",
    isRequired: (isOrder || movesOn) && !when && !HEDGE.test(before),
    isInstead,
    when,
    namespace,
    source: sourceOf(skill, file, direction),
  };
}

/** The skills that follow an arrow, open a list item or are named in an order. A decision tree is often in a code block. */
function startsOf(skill: Skill, isOther: (name: string) => boolean): Guess[] {
  const { document, file } = skill;
  const pointed = [...document.body.matchAll(/[\p{L}\d]+(?:[-_][\p{L}\d]+)*/gu)].flatMap(
    ({ 0: word, index }) => {
      const mention = isOther(word) ? mentionAt(file.text, document.bodyStart + index, word) : undefined;
      return mention && /(?:→|->|^\s*(?:[-*+]|\d+\.)) *$/.test(mention.before) ? mention : [];
    },
  );
  return [...pointed, ...findDirections(document, isOther)].map((mention) => ({
    from: skill.name,
    to: mention.name,
    kind: "start",
    isRequired: false,
    when: /\p{L}[^→]*?(?=[\s─?-]*(?:→|->) *$)/u.exec(plain(mention.before).replaceAll('"', ""))?.[0],
    namespace: mention.namespace,
    source: sourceOf(skill, file, mention),
  }));
}

/** On one line, without Markdown's marks. */
function plain(text: string): string {
  return text
    .replace(/[*`]|^\s*(?:[-+>#]+|\d+\.) /g, "")
    .replace(/\s+/g, " ")
    .trim();
}

function lineAt(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", offset) + 1).split(/[\r\n]/, 1)[0] as string;
}

function sourceOf({ dir }: Skill, file: SourceFile, { start }: Span): string {
  const number = file.text.slice(0, start).split("\n").length;
  const line = lineAt(file.text, start);
  // In a long line, the part with the name.
  const from = Math.max(start - file.text.lastIndexOf("\n", start) - 100, 0);
  const shown = `${from > 0 ? "…" : ""}${truncate(line.slice(from).trim(), 180)}`;
  return `${relativePosix(dirname(dir), file.path)}:${number}: ${shown}`;
}
