import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { packageRoot } from "../base/package.ts";
import { graphOf } from "../crew/collection-graph.ts";
import { mentions } from "../testing/diagram.ts";
import { loadProject } from "../validate/project.ts";
import { renderSvg } from "./svg.ts";

const crew = graphOf(loadProject(packageRoot));

/** Every element with its attributes and the text within it. Throws unless the SVG is well-formed XML. */
function parse(svg) {
  const [elements, open] = [[], []];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    open.push({ name, ...attributes, text: "" });
    elements.push(open.at(-1));
  });
  parser.on("text", (text) => {
    for (const element of open) element.text += text;
  });
  parser.on("closetag", () => open.pop());
  parser.write(svg).close();
  return elements;
}
const draw = async (graph, options) => parse(await renderSvg(graph, options));
const named = (label) => ({ nodes: [{ id: "a", label, kind: "skill" }], edges: [] });

test("nodes are named links, and edges say what they are", async () => {
  const href = ({ id, kind }) => (kind === "done" ? undefined : `/skills/${id}`);
  const elements = await draw(crew, { title: "The crew", href, focus: "reviewer", idPrefix: "flow" });
  const node = (id) => elements.find((element) => element["data-node"] === id);
  const edges = (from, to) => elements.filter((each) => each["data-from"] === from && each["data-to"] === to);

  expect(elements[0]).toMatchObject({ name: "svg", role: "group", "aria-label": "The crew" });
  expect(node("tester")).toMatchObject({
    name: "a",
    id: "flow-tester",
    href: "/skills/tester",
    "aria-label": "Tester",
  });
  expect(node("done").name).toBe("g");
  expect(elements.filter((each) => each.class?.includes("is-focus"))).toEqual([node("reviewer")]);

  const fail = crew.edges.find(({ outcome }) => outcome === "fail");
  expect(edges("reviewer", "engineer")).toMatchObject([{ "data-outcome": "fail" }]);
  expect(edges("reviewer", "engineer")[0].text).toContain(fail.when);

  const returned = crew.edges.find(({ from, kind }) => from === "tester" && kind === "return");
  expect(edges("engineer", "tester")).toHaveLength(1);
  expect(edges("engineer", "tester")[0].text).toContain(returned.when);
  expect(edges("tester", "engineer")).toEqual([]);
});

test("the same graph gives the same bytes, whatever was drawn in between", async () => {
  const first = await renderSvg(crew);
  await renderSvg(mentions(2, [[0, 1]]));
  expect(await renderSvg(structuredClone(crew))).toBe(first);
});

test("diagrams can share a page: there are no ids, and each style rule is confined to a diagram", async () => {
  const elements = await draw(crew);
  expect(elements.filter(({ id }) => id)).toEqual([]);
  const { text } = elements.find(({ name }) => name === "style");
  const selectors = text
    .replace(/\([^()]*\)/g, "")
    .split(/\{.*?\}|,/)
    .filter(Boolean);
  expect(selectors.length).toBeGreaterThan(20);
  expect(selectors.filter((selector) => !selector.startsWith(".cl-diagram"))).toEqual([]);
});

test.each(["<script>alert(1)</script>", '" onclick="alert(1)', "</style><b>&amp;]]>", "__proto__"])(
  "%s stays text wherever it is put",
  async (text) => {
    const nodes = [
      { id: text, label: text, kind: "core" },
      { id: "done", label: "Done", kind: "done" },
    ];
    const edges = [{ from: text, to: "done", kind: "main", outcome: text, when: text }];
    const elements = await draw({ nodes, edges }, { title: text, idPrefix: text, href: () => text });
    expect(new Set(elements.map(({ name }) => name))).toEqual(
      new Set("svg style g title path rect text a".split(" ")),
    );
    expect(elements.flatMap(Object.keys).filter((key) => key.startsWith("on"))).toEqual([]);
    expect(elements.filter(({ name }) => name === "text").map((each) => each.text)).toEqual([
      text,
      text,
      "Done",
    ]);
    expect(elements.find(({ name }) => name === "a")).toMatchObject({ href: text, "data-node": text });
  },
);

test("characters that are unseen, or that XML cannot hold, are shown", async () => {
  const elements = await draw(named("a\0b\u202e\r\nc\ud800"));
  expect(elements.find(({ name }) => name === "text").text).toBe("a<U+0000>b<U+202E> c\ufffd");
});

test("wide scripts get the room they need, and a long name is cut but kept in the tooltip", async () => {
  const widthOf = async (label) =>
    Number((await draw(named(label))).find(({ name }) => name === "rect").width);
  expect(await widthOf("設計レビュー担当")).toBeGreaterThan(8 * 13);
  expect(await widthOf("reviewer")).toBeLessThan(6 * 13);

  const long = "very-long-name-".repeat(20);
  const elements = await draw(named(long));
  expect(elements.find(({ name }) => name === "text").text).toMatch(/^very-long-.{20,40}…$/);
  expect(elements.find(({ name }) => name === "title").text).toBe(long);
});

test("a view says how many it left out", async () => {
  const elements = await draw({ ...mentions(2, [[0, 1]]), omitted: 186 });
  expect(elements.at(-1).text).toBe("Not shown: 186 more skills.");
});
