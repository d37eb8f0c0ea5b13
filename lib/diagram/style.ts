import { LABEL_FONT, LOOKS } from "./drawing.ts";
import { FONT } from "./text.ts";

/** Each is `--cl-<name>` where the page sets it, and else follows the page's `color-scheme`. */
const PALETTE = {
  ink: ["#14211f", "#e8f1ef"],
  muted: ["#475754", "#adbebb"],
  line: ["#889895", "#6b7e7a"],
  surface: ["#ffffff", "#111918"],
  accent: ["#0f766e", "#5eead4"],
  "accent-soft": ["#e3f5f1", "#12332f"],
};

const colours = Object.entries(PALETTE).map(
  ([name, pair]) => `--_${name}:var(--cl-${name},light-dark(${pair.join()}))`,
);
const fonts = Object.entries(LOOKS).map(
  ([kind, { size, isBold }]) => `& .cl-${kind} text{font-size:${size}px;font-weight:${isBold ? 700 : 400}}`,
);

/** `&` is the diagram. Every rule starts with it, since a style inside an inlined SVG applies to the whole page. */
const RULES = [
  `&{${colours.join(";")};font:400 ${LABEL_FONT.size}px ${FONT};letter-spacing:0;direction:ltr}`,
  "&:root{color-scheme:light dark;background:var(--_surface)}",
  "& text{fill:var(--_muted);text-anchor:middle}",
  "& .cl-aside{text-anchor:start}",
  ...fonts,
  "& .cl-line{color:var(--_line);stroke-width:1.25}",
  "& .cl-line path{fill:none;stroke:currentColor}",
  "& .cl-line .cl-head{fill:currentColor;stroke-width:1;stroke-linejoin:round;stroke-dasharray:none}",
  "& .cl-edge rect{fill:var(--_surface)}",
  "& .cl-main{color:var(--_accent)}",
  "& .cl-main text{fill:var(--_accent)}",
  "& .cl-spine{stroke-width:3;--_lit:4}",
  "& .cl-spine rect{fill:none}",
  "& .cl-back path{stroke-dasharray:5 4}",
  "& .cl-call{stroke-width:1}",
  "& .cl-required{color:var(--_accent);stroke-width:2}",
  "& .cl-node{outline:none;text-decoration:none}",
  "& .cl-node rect{fill:var(--_surface);stroke:var(--_line)}",
  "& .cl-node path{fill:var(--_accent)}",
  "& :is(.cl-core,.cl-done,.cl-skill) text{fill:var(--_ink)}",
  "& .cl-core rect{fill:var(--_accent-soft);stroke:var(--_accent);stroke-width:1.5}",
  "& .cl-done rect{stroke:var(--_accent);stroke-width:3}",
  "& a.cl-node:is(:hover,:focus-visible) rect{stroke:var(--_accent);stroke-width:2.5}",
  "& a.cl-node:focus-visible rect{stroke:var(--_ink);stroke-width:3}",
  "& .cl-node:is(.is-focus,.is-active,:target) rect{fill:var(--_accent);stroke:var(--_accent)}",
  "& .cl-node:is(.is-focus,.is-active,:target) :is(text,path){fill:var(--_surface)}",
  "& .cl-node.is-active rect{filter:drop-shadow(0 0 6px var(--_accent))}",
];

/** The style of a diagram with so many nodes. Pointing at node `cl-n3`, or focusing it, lights the edges `cl-e3`. */
export function styleFor(nodes: number): string {
  const lit = Array.from({ length: nodes }, (_, n) => `&:has(.cl-n${n}:is(:hover,:focus-visible)) .cl-e${n}`);
  const highlight = `${[...lit, "& .cl-edge:hover"].join()}{color:var(--_accent);stroke-width:var(--_lit,2)}`;
  return [...RULES, highlight].join("").replaceAll("&", ".cl-diagram");
}
