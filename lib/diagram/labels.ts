import { type Box, type Drawing, overlap, segmentsOf, type TextBox } from "./drawing.ts";
import { corners } from "./path.ts";

/** Each label starts in room that was kept for it. It moves to the middle of its stretch of line if that is clear. */
export function centreLabels(drawing: Drawing): Drawing {
  const segments = new Map(drawing.lines.map((line) => [line, segmentsOf(corners(line.points))]));
  for (const [line, own] of segments) {
    const { label } = line;
    if (!label) continue;
    const stretch = own.find((segment) => carries(segment, label));
    if (!stretch || stretch.width < label.width) continue;
    const centred = { ...label, x: stretch.x + (stretch.width - label.width) / 2 };
    const obstacles = [...segments].flatMap(([other, pieces]) =>
      other === line ? [] : [...pieces, ...(other.label ? [other.label] : [])],
    );
    if (![...drawing.shapes, ...obstacles].some((box) => overlap(box, centred))) line.label = centred;
  }
  return drawing;
}

/** Whether the label lies on this level piece of line, or just above it. */
function carries(segment: Box, label: TextBox): boolean {
  return segment.height === 0 && overlap(segment, { ...label, height: 1.5 * label.height });
}
