import { expect, test } from "vitest";
import { runCli, tempTree } from "../../testing/cli.ts";
import { kitchen, supporting } from "../../validate/crew-example.ts";
import { skillText } from "../../validate/example.ts";

const CREW = kitchen({ porter: supporting("cook") });
const PLAIN = {
  "sort/SKILL.md": skillText("sort", "Then use the `label` skill."),
  "label/SKILL.md": skillText("label"),
};

function graph(files, ...args) {
  const { status, stdout, stderr } = runCli(["graph", ...args], { cwd: tempTree(files) });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}
const values = (svg, attribute) =>
  [...svg.matchAll(new RegExp(` ${attribute}="(.*?)"`, "g"))].map(([, value]) => value).sort();

test("prints a crew as Mermaid by default", () => {
  expect(graph(CREW)).toBe(`flowchart TD
  n0["Cook"]
  n1["Taster"]
  n2["Waiter"]
  n3(["Porter"])
  n4(("Done"))
  n0 ==>|"cooked"| n1
  n0 -.-> n3
  n1 ==>|"good"| n2
  n1 -->|"bad ≤2"| n0
  n2 ==>|"served"| n4
`);
});

test("prints a crew as JSON", () => {
  const { nodes, edges } = JSON.parse(graph(CREW, "--format", "json"));
  expect(nodes[0]).toEqual({ id: "cook", label: "Cook", kind: "core", entry: true });
  expect(edges.map(({ from, to, kind }) => `${from} ${kind} ${to}`)).toEqual([
    "cook main taster",
    "cook call porter",
    "taster main waiter",
    "taster back cook",
    "waiter main done",
    "porter return cook",
  ]);
});

test("prints a crew as SVG", () => {
  const svg = graph(CREW, "--format", "svg");
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www\.w3\.org\/2000\/svg".*<\/svg>\n$/s);
  expect(values(svg, "data-node")).toEqual(["cook", "done", "porter", "taster", "waiter"]);
  expect(values(svg, "data-outcome")).toEqual(["bad", "cooked", "good", "helped", "served"]);
});

test("without contracts, each format shows who mentions whom", () => {
  expect(graph(PLAIN)).toBe('flowchart TD\n  n0["label"]\n  n1["sort"]\n  n1 --> n0\n');
  expect(JSON.parse(graph(PLAIN, "--format", "json")).edges).toEqual([
    { from: "sort", to: "label", kind: "mention" },
  ]);
  const svg = graph(PLAIN, "--format", "svg");
  expect([values(svg, "data-from"), values(svg, "data-to")]).toEqual([["sort"], ["label"]]);
});

test("the SVG of a large collection shows its connected skills, and counts the rest", () => {
  const loners = Object.fromEntries(
    Array.from({ length: 30 }, (_, at) => [`loner-${at}/SKILL.md`, skillText(`loner-${at}`)]),
  );
  const svg = graph({ ...PLAIN, ...loners }, "--format", "svg");
  expect(values(svg, "data-node")).toEqual(["label", "sort"]);
  expect(svg).toContain("Not shown: 30 more skills.");
  expect(graph(loners, "--format", "svg")).toContain("No skill mentions another.");
});

test("a title stays a label in Mermaid", () => {
  const porter = `title: '"]) --> <b>x</b> #1'\n${supporting("cook")}`;
  expect(graph(kitchen({ porter }))).toContain('n3(["#34;]) --#62; #60;b#62;x#60;/b#62; #35;1"])');
  const directive = `title: "%%{init}%% direction LR"\n${supporting("cook")}`;
  expect(graph(kitchen({ porter: directive }))).toContain('"#37;#37;{init}#37;#37; direction#32;LR"');
});
