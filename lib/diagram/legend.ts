import { type Box, type Drawing, type Line, labelOf, overlap, segmentsOf, type TextBox } from "./drawing.ts";

export interface Legend extends Box {
  rows: { sample: Line; words: TextBox }[];
}

const MEANINGS: [string, (line: Line) => boolean | undefined][] = [
  ["Main path", ({ isSpine }) => isSpine],
  ["Other hand-off", ({ edge, isSpine }) => edge.kind === "main" && !isSpine],
  ["Limited, or a person's choice", ({ edge }) => edge.kind === "back"],
  ["Call to a supporting role", ({ edge }) => edge.kind === "call" && !edge.required],
  ["Required call", ({ edge }) => edge.required],
];
/** A smaller drawing would be outweighed by its legend. */
const MIN_WIDTH = 900;
const ROW = 22;
const SAMPLE = 36;
const CLEARANCE = 16;

/** Explains the kinds of line in a wide drawing: in its lower right corner if that is empty, and else beneath it. */
export function legendOf({ width, height, shapes, lines }: Drawing): Legend | undefined {
  const rows = MEANINGS.flatMap(([meaning, fits]) => {
    const line = lines.find(fits);
    return line ? [{ line, words: labelOf(meaning) }] : [];
  });
  if (width < MIN_WIDTH || rows.length < 2) return undefined;
  const size = {
    width: SAMPLE + 6 + Math.max(...rows.map(({ words }) => words.width)),
    height: rows.length * ROW,
  };
  const x = width - size.width;
  const corner = { x: x - CLEARANCE, y: height - size.height - CLEARANCE, width, height };
  const drawn = [
    ...shapes,
    ...lines.flatMap(({ points, label }) => [...segmentsOf(points), label ?? []].flat()),
  ];
  const y = drawn.some((box) => overlap(box, corner)) ? height + CLEARANCE : height - size.height;
  return {
    ...size,
    x,
    y,
    rows: rows.map(({ line, words }, row) => {
      const middle = y + (row + 0.5) * ROW;
      const points = [x, x + SAMPLE].map((end) => ({ x: end, y: middle }));
      return {
        sample: { ...line, points },
        words: { ...words, x: x + SAMPLE + 10, y: middle - words.height / 2 },
      };
    }),
  };
}
