// Where a skill's prose tells the model to use another skill that is known to exist. This reads English only.

import { spanAt } from "../base/source-file.ts";
import type { MarkdownDocument } from "../skill/document.ts";
import { type Mention, mentionAt } from "../skill/mentions.ts";
import { introducesExample, isInCode, isInsideBackticks, isInsideQuotes, sentenceAround } from "./prose.ts";

export interface Direction extends Mention {
  /** The words say that the work moves on to that skill, and not only that it is used. */
  passesWork: boolean;
  /** The sentence, as the parts before the verb and after the name. */
  sentence: { before: string; after: string };
}

const PASSES = String.raw`hand(?:s|ing)?(?:[ -]?(?:off|over|back)| (?:\w+ ){1,2}(?:off|over|back))?(?: \w+){0,2} to|(?:route|escalate|pass|send|proceed|continue|go|move|switch|transition|skip|return)(?: \w+){0,3} to|(?:proceed|continue) with`;
const USES = "use|using|invoke|load|run|call|follow(?:ing)?|apply|activate|(?:delegate|defer)(?: \\w+)? to";
const NAME = String.raw`\s+(?:(?:the|an?)\s+)?[\x60*"[]*(?:skills/|[/$])?(?:[\w-]+:)?([\p{L}\d]+(?:[-_][\p{L}\d]+)*)`;
const DIRECTION = new RegExp(String.raw`\b(?:(${PASSES})|(${USES}))${NAME}`, "giu");
/** The next name in "use a, b and c". */
const NEXT = new RegExp(String.raw`[\x60*"]*(?: skill)?(?:,? (?:and|or|then)|,)()()${NAME}`, "iuy");
const DENIED =
  /(?:\b(?:not|never|no need to|instead of|rather than|without|avoid)|n['’]t)\W+(?:\w+\W+){0,2}$/i;
/** "Do not skip it and go to …", "No automatic hand-off to …". */
const DENIED_EARLIER = /(?:^|:)[\W\d]*(?:(?:do\W+not|don['’]t|never)\b[^,;:—]* (?:and|or) |no (?:\w+ )?)$/i;
const SOMEONE_ELSE =
  /\b(?:they|it|that|which|who|user|others?|skills?|agents?) (?:(?:will|can|may|also) )?$/i;
const GENERATED = /<!-- crewloop:contract\b[\s\S]*?<!-- \/crewloop:contract -->/g;

export function findDirections(document: MarkdownDocument, isKnown: (name: string) => boolean): Direction[] {
  // Pasted text has no-break spaces.
  const text = document.file.text.replaceAll("\xa0", " ");
  const generated = [...text.matchAll(GENERATED)].map(({ 0: block, index }) => ({
    start: index,
    end: index + block.length,
  }));
  const directions: Direction[] = [];
  DIRECTION.lastIndex = document.bodyStart;
  for (let first = DIRECTION.exec(text); first; first = DIRECTION.exec(text)) {
    const { 1: passes, 2: verb = "", index: start } = first;
    // The word that was taken for a name may be the next verb.
    DIRECTION.lastIndex = start + 2;
    for (let match: RegExpExecArray | null = first; match; match = NEXT.exec(text)) {
      const written = match[3] as string;
      const end = match.index + match[0].length;
      if (!isKnown(written.toLowerCase()) || spanAt(generated, start)) break;
      NEXT.lastIndex = end;
      const mention = mentionOf(text, end - written.length, written);
      const sentence = sentenceAround(text, { start, end });
      const isSaidOutright = passes !== undefined || /^(?:invoke|load)$/i.test(verb);
      if (!mention || !meansSkill(mention, isSaidOutright) || !isAnOrder(sentence.before)) break;
      if (isInCode(document, start)) break;
      directions.push({
        ...mention,
        name: written.toLowerCase(),
        passesWork: passes !== undefined,
        sentence,
      });
    }
  }
  return directions;
}

/** Also reads the path `skills/name/SKILL.md` as a name. */
function mentionOf(text: string, start: number, name: string): Mention | undefined {
  const end = start + name.length;
  if (!text.startsWith("/SKILL.md", end)) return mentionAt(text, start, name);
  return { ...(mentionAt(`${name} skill`, 0, name) as Mention), start, end };
}

/** A bare word such as "review" has other meanings, above all when another word follows it. */
function meansSkill(mention: Mention, isSaidOutright: boolean): boolean {
  const { name, markup, isCommand, namespace, isCalledSkill, after } = mention;
  if (isCalledSkill || isCommand || namespace !== undefined || markup !== undefined) return true;
  if (after.startsWith("](")) return true;
  const endsPhrase = /^(?:$|[^\w\s]| (?:to|for|and|or|when|if|with|role|next|now|first|instead|directly)\b)/;
  return (isSaidOutright || name.includes("-")) && endsPhrase.test(after);
}

function isAnOrder(before: string): boolean {
  const isShown = introducesExample(before) || isInsideBackticks(before) || isInsideQuotes(before);
  return !isShown && !DENIED.test(before) && !DENIED_EARLIER.test(before) && !SOMEONE_ELSE.test(before);
}
