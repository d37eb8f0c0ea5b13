import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { writeTree } from "../base/file-tree.ts";
import { packageRoot } from "../base/package.ts";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText } from "../testing/install.ts";
import { kitchen } from "../validate/crew-example.ts";
import { validate } from "../validate/validate.ts";
import { loadCrew } from "./load.ts";
import { rename } from "./rename.ts";
import { scaffold } from "./scaffold.ts";

const snapshot = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .filter((path) => statSync(join(root, path)).isFile())
      .map((path) => [path.replaceAll("\\", "/"), readFileSync(join(root, path), "utf8")]),
  );

test("each kind of mention changes, and a word that may mean something else is listed", () => {
  const text = (name, title) =>
    [
      `\uFEFF---\nname: notes\ndescription: Use after the ${name} has finished.\n---\n`,
      `Load \`${name}\`, /${name} or kitchen:${name}. Ask the kitchen ${name}. **${title}** decides.`,
      `See [how](../${name}/SKILL.md#top), [here](../${name}) and \`skills/${name}/tips.md\`.`,
      "Any taster may help.",
      "A taster-in-chief or tasters never do.\n",
      "```sh\nls other/taster\n```\n",
    ]
      .join("\n")
      .replaceAll("\n", "\r\n");
  const cwd = tempTree({
    ...kitchen(),
    "skills/notes/SKILL.md": text("taster", "Taster"),
    "skills/taster/tips.md": "Sip.\n",
  });
  const { left } = rename(cwd, "taster", "food-critic", false);
  expect(snapshot(cwd)["skills/notes/SKILL.md"]).toBe(text("food-critic", "Food critic"));
  expect(left.filter(({ path }) => path.includes("notes")).map(({ text }) => text)).toEqual([
    "Any taster may help.",
    "ls other/taster",
  ]);
  expect(loadCrew(cwd).roles.cook.outcomes[0].to).toBe("food-critic");
  expect(validate(".", { cwd }).findings.map(({ rule }) => rule)).toEqual([
    "portability/bom",
    "link/outside-skill",
    "link/outside-skill",
  ]);
});

test.each(["build", "test", "plan"])("a role named %s leaves that word's other uses to a person", (name) => {
  const others = [
    `The type is \`fix\`, \`${name}\` or \`ci\`.`,
    `Keep secrets out of the ${name}.`,
    `**${name}** first.`,
  ];
  const text = (role) =>
    skillText("notes", [`Load \`${role}\`, the ${role} skill or the kitchen ${role}.`, ...others].join("\n"));
  const cwd = tempTree(kitchen());
  rename(cwd, "cook", name, false);
  writeTree(cwd, { "skills/notes/SKILL.md": text(name) });
  const { left } = rename(cwd, name, "maker", false);
  expect(snapshot(cwd)["skills/notes/SKILL.md"]).toBe(text("maker"));
  expect(left.filter(({ path }) => path.includes("notes")).map(({ text }) => text)).toEqual(others);
});

test("a fact or outcome with the role's name keeps it", () => {
  const tree = Object.entries(kitchen()).map(([path, text]) => [
    path,
    text.replace(/tasted(?=[:\]])|good(?=[:`])/g, "taster"),
  ]);
  const cwd = tempTree(Object.fromEntries(tree));
  rename(cwd, "taster", "2048", false);
  expect(loadCrew(cwd).roles["2048"].outcomes[0]).toMatchObject({ name: "taster", gives: ["taster"] });
  expect(validate(".", { cwd }).findings).toEqual([]);
});

test("every core role of the bundled crew can be renamed, with no mention left unreported", () => {
  const cwd = tempTree();
  for (const folder of ["skills", "references"])
    cpSync(join(packageRoot, folder), join(cwd, folder), { recursive: true });
  for (const { name } of Object.values(loadCrew(cwd).roles).filter(({ kind }) => kind === "core")) {
    const { left, folder } = rename(cwd, name, `our-${name}`, false);
    const listed = new Set(
      left.map(({ path, text }) => `${relative(cwd, path.replace(folder.from, folder.to))} ${text}`),
    );
    const word = new RegExp(`(?<![\\w-]|Our |our )${name}(?![\\w-])`);
    const stale = Object.entries(snapshot(cwd)).flatMap(([path, text]) =>
      text
        .replace(/<!-- crewloop:[\s\S]*<!-- \/crewloop:/, "")
        .split("\n")
        .filter((line) => word.test(line))
        .map((line) => `${join(path)} ${line.trim()}`),
    );
    expect(stale.filter((line) => !listed.has(line))).toEqual([]);
  }
  expect(validate(".", { cwd }).findings).toEqual([]);
});

test("a plain skill is renamed in its manifest too, and its installed copy is left alone", () => {
  const tree = (name) => ({
    [`skills/${name}/SKILL.md`]: skillText(name),
    "skills/report/SKILL.md": skillText("report", `Use ${name} first.`),
    ".claude-plugin/plugin.json": `{ "name": "kit", "skills": ["./skills/${name}"] }`,
    ".claude/skills/pdf-tools/SKILL.md": skillText("pdf-tools"),
  });
  const cwd = tempTree(tree("pdf-tools"));
  const { status, stdout } = runCli(["rename", "pdf-tools", "pdf-kit", "--dry-run"], { cwd });
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining("skills/report/SKILL.md:6  Use pdf-kit first."),
  ]);
  expect(snapshot(cwd)).toEqual(tree("pdf-tools"));
  rename(cwd, "pdf-tools", "pdf-kit", false);
  expect(snapshot(cwd)).toEqual(tree("pdf-kit"));
});

test("a crew that extends another renames its own roles, and not the base's", () => {
  const cwd = tempTree({ ".git/HEAD": "" });
  scaffold(cwd, { name: "allergy-check", after: "taster", extends: tempTree(kitchen()) });
  writeTree(cwd, { ".crewloop/crew/skills/waiter/append.md": "Ask `allergy-check`.\n" });
  rename(cwd, "allergy-check", "safety", false);
  expect(loadCrew(cwd).roles.taster.outcomes[0].to).toBe("safety");
  expect(snapshot(cwd)[".crewloop/crew/skills/waiter/append.md"]).toBe("Ask `safety`.\n");
  expect(() => rename(cwd, "taster", "critic", false)).toThrow(/comes from the crew that this one extends/);
  expect(() => rename(cwd, "safety", "cook", false)).toThrow(/already exists/);
});

test.each([
  ["tastr", "critic", /no skill `tastr`/],
  ["taster", "cook", /already exists/],
  ["taster", "../out", /not a valid skill name/],
  ["taster", "done", /No role can be named done/],
])("%s to %s is refused, and nothing changes", (from, to, reason) => {
  const cwd = tempTree(kitchen());
  expect(() => rename(cwd, from, to, false)).toThrow(reason);
  expect(snapshot(cwd)).toEqual(kitchen());
});
