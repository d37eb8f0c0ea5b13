import { printable } from "../base/words.ts";

/** Fonts that share their letter widths, so that text can be measured without a browser. */
export const FONT = 'Helvetica,Arial,"Liberation Sans",sans-serif';

export interface Font {
  size: number;
  isBold?: boolean;
}

/** Widths in em, rounded up. The first match counts. */
const WIDTHS: [RegExp, number][] = [
  [/[\p{Mn}\p{Cf}]/u, 0],
  [/[ijl'|]/, 0.23],
  [/[ ftI.,:;!/\\[\]]/, 0.28],
  [/[r()`-]/, 0.34],
  [/[cksvxyzJ]/, 0.5],
  [/[mM]/, 0.84],
  [/[W@%…—]/, 1.02],
  [/[CDGHNOQRUw]/, 0.78],
  [/[A-Z&]/, 0.68],
  [/[a-z\d_]/, 0.56],
  [/[ -~≤]/, 0.59],
  [/\p{Extended_Pictographic}/u, 1.3],
  [/[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}](?<!\p{Lu})/u, 0.68],
  [/[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thai}]/u, 0.7],
];
/** Chinese, Japanese and Korean fill the square, and little else exceeds it. */
const FULL_WIDTH = 1;
const BOLD = 1.09;
/** A longer label is cut, and given whole in its tooltip. */
const MAX_EMS = 19;

const emsOf = (character: string): number =>
  WIDTHS.find(([pattern]) => pattern.test(character))?.[1] ?? FULL_WIDTH;

/** One line of text as it is drawn, and the room that it takes. */
export function fitText(
  whole: string,
  { size, isBold }: Font,
  maxEms: number = MAX_EMS,
): { text: string; width: number } {
  let [text, ems] = ["", 0];
  for (const character of visible(whole)) {
    const isCut = ems > maxEms;
    text += isCut ? "…" : character;
    ems += emsOf(isCut ? "…" : character);
    if (isCut) break;
  }
  return { text, width: Math.ceil(ems * size * (isBold ? BOLD : 1)) };
}

/** Text on one line, with nothing in it that is unseen or turns its neighbours around. */
export function visible(text: string): string {
  return printable(text.replace(/\s+/g, " ").trim().normalize());
}
