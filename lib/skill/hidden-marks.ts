// Hides markup from the parser behind characters that Unicode reserves for a program's own use.

import type { Nodes } from "mdast";

const MARKS = "_@.:*~>-+)";
const FIRST_STAND_IN = 0xfdd0;
const STAND_INS = /[\ufdd0-\ufdd9]/g;

/** Every position in the text stays as it is. */
export function hideMarks(text: string, offsets: readonly number[]): string {
  const units = text.split("");
  for (const at of offsets)
    units[at] = String.fromCharCode(FIRST_STAND_IN + MARKS.indexOf(text[at] as string));
  return units.join("");
}

/** Puts the marks back in one node's text, address or title. */
export function restoreMarks(node: Nodes): void {
  const restore = (standIn: string): string => MARKS[standIn.charCodeAt(0) - FIRST_STAND_IN] as string;
  for (const [key, value] of Object.entries(node))
    if (typeof value === "string") Object.assign(node, { [key]: value.replace(STAND_INS, restore) });
}
