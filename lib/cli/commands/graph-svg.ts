// A bundle of its own, so that the other formats do not load the layout library.
export { renderSvg } from "../../diagram/svg.ts";
