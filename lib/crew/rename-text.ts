// Which occurrences of a skill's old name in a file mean that skill.

import { basename, dirname, join, resolve } from "node:path";
import { isInside } from "../base/paths.ts";
import { type Edit, type SourceFile, type Span, spanAt } from "../base/source-file.ts";
import { CREW_FILE } from "../skill/discover.ts";
import { MarkdownDocument } from "../skill/document.ts";
import { type Mention, meansSkill, mentionAt } from "../skill/mentions.ts";
import { isMarkdown } from "../skill/pages.ts";
import type { Skill } from "../skill/skill.ts";
import { skipFrontmatter } from "../skill/split.ts";
import { type Crew, titleOf } from "./crew.ts";
import { CONTRACT_FILE } from "./read.ts";

export interface Renaming {
  from: string;
  to: string;
  skill: Skill;
  /** The folder that is searched. */
  root: string;
  /** The crew in which it is a role. */
  crew: Crew | undefined;
}

const GENERATED = /<!-- crewloop:([a-z]+)\b[^\n]*-->[\s\S]*?<!-- \/crewloop:\1 -->/g;
const PROSE_KEY =
  /\b(?:when|callWhen|description|standalone|allTheWay|title): (?:(?!, *\w+: ).)*$|(?:^|\s)#|: [^[{]*\w $/;
/** "The reviewer" is a role, but "the build" or "the plan" is more often a thing. */
const NAMES_A_PERSON = /(?:[^aeiou]er|eer|[ts]or|ist|yst|ian|tect)$/;
const ASKS_FOR = /\b(?:load|call|ask|have|resume as|called by) $/i;
const literal = (text: string): string => text.replace(/[^\p{L}\p{N}-]/gu, "\\$&");

/** `owner` is the folder of the skill that the file is in, and `known` are edits that were found by parsing it. */
export function renameInText(
  file: SourceFile,
  owner: string | undefined,
  known: readonly Edit[],
  renaming: Renaming,
): { edits: Edit[]; unsure: Span[] } {
  const { from, to, skill, root, crew } = renaming;
  const { text, path } = file;
  const [edits, unsure]: [Edit[], Span[]] = [[...known], []];
  const names = [literal(from).replaceAll("-", "[- ]"), literal(basename(skill.dir))].join("|");
  const matches = [
    ...text.matchAll(
      new RegExp(`(?<![\\p{L}\\p{N}_-])(?:${names})(?![\\p{L}\\p{N}_]|-[\\p{L}\\p{N}])`, "giu"),
    ),
  ];
  if (matches.length === 0) return { edits, unsure };

  const isYaml = basename(path) === CONTRACT_FILE || path === join(root, CREW_FILE);
  const document = isMarkdown(path) ? new MarkdownDocument(file, skipFrontmatter(file)) : undefined;
  const isNear =
    owner !== undefined ||
    isYaml ||
    ["references", "skills"].some((folder) => isInside(join(root, folder), path)) ||
    (document && dirname(path) === root && !/^(?:change|history|news)/i.test(basename(path)));
  const generated = crew
    ? [...text.matchAll(GENERATED)].map(({ 0: block, index }) => ({
        start: index,
        end: index + block.length,
      }))
    : [];
  const title = path === skill.file.path ? document?.bodyStart : undefined;

  for (const { 0: word, index: start } of matches) {
    const span = { start, end: start + word.length };
    if (known.some((edit) => edit.start <= start && start < edit.end)) continue;
    const { line, column } = file.position(start);
    const before = file.line(line).slice(Math.max(column - 400, 0), column - 1);
    const asWritten = word === from ? to : word[0] === from[0] ? to.replaceAll("-", " ") : titleOf(to);
    const mention = mentionAt(text, start, word);
    const isProse = document ? !document.codeBlockAt(start) : isYaml && PROSE_KEY.test(before);
    const isTitle =
      title !== undefined && start > title && before === "# " && file.line(line).trim() === before + word;

    if (isPathToSkill(before, word, text[span.end], [dirname(path), owner ?? root, root], skill))
      edits.push({ ...span, text: to });
    else if (isTitle || spanAt(generated, start)) edits.push({ ...span, text: asWritten });
    else if (!isNear && !document) continue;
    else if (isNear && mention && isSure(mention, isProse, renaming))
      edits.push({ ...span, text: asWritten });
    else if (!isYaml || isProse) unsure.push(span);
  }
  return { edits, unsure };
}

/** Whether the word is the last step of a path that leads to the skill's folder from one of some folders. */
function isPathToSkill(
  before: string,
  word: string,
  next: string | undefined,
  starts: string[],
  skill: Skill,
): boolean {
  const [lead = ""] = /[\p{L}\p{N}_./\\{}$%@-]*$/u.exec(before) ?? [];
  const isLink = /\]\(<?$/.test(before);
  if (lead === "" ? next !== "/" && !isLink : !/[/\\]$/.test(lead)) return false;
  // A variable stands for the skill's folder or the plugin's.
  const route = lead.replace(/^(?:\$?\{\w+\}|\$\w+)\/|^@/, "").replaceAll("\\", "/") + word;
  return starts.some((folder) => resolve(folder, route) === skill.dir);
}

function isSure(mention: Mention, isProse: boolean, { from, crew }: Renaming): boolean {
  const isExact = mention.name === from;
  if (isExact && (mention.isCalledSkill || mention.isCommand || mention.namespace !== undefined)) return true;
  if (!isProse) return false;
  if (isExact && (meansSkill(mention) || from.includes("-"))) return true;
  if (!crew) return false;
  // In a crew, "the reviewer" is the role, unless the word is also a fact, a power or an outcome.
  const others = [
    ...Object.keys(crew.facts),
    ...[...crew.powers, ...Object.values(crew.roles).flatMap(({ outcomes }) => outcomes)].map(
      ({ name }) => name,
    ),
  ];
  if (others.includes(from)) return false;
  const { before, markup } = mention;
  if (new RegExp(`\\bthe ${literal(crew.name)} $`, "iu").test(before)) return true;
  if (from.includes("-") || NAMES_A_PERSON.test(from)) return /\bthe $/i.test(before) || markup !== undefined;
  return markup !== undefined && ASKS_FOR.test(before);
}
