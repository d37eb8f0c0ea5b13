// Holds the frontmatter keys that we list for each agent against its pinned program.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeTree } from "../base/file-tree.ts";
import { FIELDS, SPEC_KEYS } from "../skill/fields.ts";
import { Sandbox } from "../testing/agents/sandbox.ts";
import { chosenAgents } from "../testing/agents/selection.ts";
import { pinnedCommand } from "../testing/agents/toolchain.ts";
import { refusesValue } from "./agent.ts";
import { agentById } from "./registry.ts";

const keysOf = (id) =>
  [...FIELDS.values()].filter(({ readBy }) => readBy?.includes(id)).map(({ key }) => key);
const programOf = (id) => pinnedCommand(id).at(-1);

function plant(box, id, name, fields, body = "Do it well.") {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  writeTree(join(box.project, agentById(id).projectFolders[0], "skills", name), {
    "SKILL.md": `---\nname: ${name}\ndescription: Sorts.\n${lines.join("")}---\n${body}\n`,
  });
}

/** Plants a skill for each key and value, and gives those that the agent does not list. */
async function unlisted(id, pairs) {
  const box = await Sandbox.with([id]);
  for (const [index, [key, value]] of pairs.entries()) plant(box, id, `s${index}`, { [key]: value });
  const names = (await box.skillsOf(id)).map(({ name }) => name);
  return pairs.filter((_, index) => !names.includes(`s${index}`));
}

/** With each of these, an agent that reads the key leaves the skill out of its list. */
const HIDING = Object.entries({
  "disable-model-invocation": true,
  disable_model_invocation: true,
  disableModelInvocation: true,
  paths: ["nowhere/**"],
  globs: ["nowhere/**"],
  isolatedContext: true,
  type: "flow",
});

/** For each type, a value that hides nothing. */
const NEUTRAL = { string: "", number: 1, boolean: false, array: [], object: {} };

describe.each(chosenAgents())("%s", (id) => {
  test("hides a skill for just the keys that it is said to read", async () => {
    expect(await unlisted(id, HIDING)).toEqual(HIDING.filter(([key]) => keysOf(id).includes(key)));
  });

  test("takes every type that the schema allows, but for the values that its record names", async () => {
    const { requires = {} } = agentById(id).loading;
    const pairs = [...FIELDS.values()]
      .filter(({ readBy }) => readBy)
      .flatMap(({ key, type }) => [type].flat().map((name) => [key, NEUTRAL[name]]));
    if (requires.type) pairs.push(["type", "prompt"], ["type", "inline"], ["type", "workflow"]);

    expect(await unlisted(id, pairs)).toEqual(
      pairs.filter(([key, value]) => refusesValue(agentById(id), key, value)),
    );
  });

  test.runIf(id !== "amp")("shows the model just the triggers that it is said to read", async () => {
    const keys = ["when_to_use", "when-to-use", "whenToUse"];
    const box = await Sandbox.with([id]);
    for (const [index, key] of keys.entries()) plant(box, id, `s${index}`, { [key]: `Trigger ${index}.` });
    const sent = JSON.stringify((await box.ask(id)).request);
    expect(keys.filter((_, index) => sent.includes(`Trigger ${index}.`))).toEqual(
      keys.filter((key) => keysOf(id).includes(key)),
    );
  });
});

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1).find(Boolean));
const parts = (text, pattern) => text.match(pattern)?.join("\n") ?? "";
const scriptsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".js"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("\n");

/** For each agent whose code can be read, the keys that its skill loader names. */
const KEYS_IN_CODE = {
  pi: (program) =>
    captures(
      readFileSync(join(dirname(program), "../core/skills.js"), "utf8"),
      /(?<!\/)frontmatter(?:\.(\w+)|\["([\w-]+)"\])/g,
    ),
  qwen: (program) =>
    captures(
      parts(
        scriptsIn(join(dirname(program), "chunks")),
        /parseSkillContent\(content, filePath, level\) \{.*?\n {2}\}|function parse\w+Field\(frontmatter.*?\n\}/gs,
      ),
      /frontmatter\["([\w-]+)"\]/g,
    ),
  kimi(program) {
    const code = readFileSync(program, "utf8");
    const aliases = captures(parts(code, /METADATA_ALIASES = \{.*?\}/gs), /^\s*"?([\w-]+)"?:/gm);
    const read = captures(
      code.replace(/function skillArgumentNames\(metadata\) \{\s*const value = /, "skill."),
      /skill\.metadata(?:\.(\w+)|\["([\w-]+)"\])/g,
    );
    // The loader sets this one itself.
    return [...aliases, ...read].filter((key) => key !== "isSubSkill");
  },
  gemini: (program) =>
    captures(
      parts(
        scriptsIn(dirname(program)),
        /function parseFrontmatter\(content\) \{.*?const \{.*?\} = parsed/gs,
      ),
      /[{,] (\w+)(?=[:,]| \})/g,
    ),
  opencode: (program) =>
    captures(parts(readFileSync(program, "latin1"), /"duplicate skill name".{0,300}/g), /\.data\.(\w+)/g),
  amp(program) {
    // Its code is stored as UTF-16.
    const code = readFileSync(program, "latin1").replaceAll("\0", "");
    const known = parts(code, /new Set\(\["name","description","license".*?\]/g);
    return [...captures(known, /"([\w-]+)"/g), ...captures(code, /builtinTools:\w+\["([\w-]+)"\]/g)];
  },
};

test.each(chosenAgents().filter((id) => id in KEYS_IN_CODE))(
  "the code of %s names the keys that we list",
  (id) => {
    const found = new Set(KEYS_IN_CODE[id](programOf(id)));
    // Otherwise the loader has moved, and the pattern above must follow it.
    expect(found.size).toBeGreaterThan(1);
    expect([...found].filter((key) => !SPEC_KEYS.includes(key)).sort()).toEqual(keysOf(id).sort());
  },
);

// It is compiled, so each key shows itself by its effect.
describe.runIf(chosenAgents().includes("claude"))("Claude Code", () => {
  const reads = (key) => keysOf("claude").includes(key);

  test.each([
    ["disallowed-tools", "Bash, Write"],
    ["disallowedTools", ["Bash"]],
    ["disallowed_tools", "Bash"],
  ])("withholds a tool for `%s` only if it is said to read that key", async (key, value) => {
    const box = await Sandbox.with(["claude"]);
    plant(box, "claude", "careful", { [key]: value });
    await box.ask("claude", [{ skill: "careful" }, { shell: "touch ran" }]);
    expect(existsSync(join(box.project, "ran"))).toBe(!reads(key));
  });

  test("acts on `arguments`, `model` and `hooks`, and checks `shell` and `effort`", async () => {
    const box = await Sandbox.with(["claude"]);
    const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
    const fields = { arguments: ["shop"], model: "haiku", hooks, shell: "oyster", effort: "heroic" };
    plant(box, "claude", "buy", fields, "Go to $shop.");

    const { request } = await box.ask("claude", [{ shell: "true" }], {
      prompt: "/buy market",
      args: ["--debug-file=log"],
    });

    const log = readFileSync(join(box.project, "log"), "utf8");
    expect({
      arguments: JSON.stringify(request).includes("Go to market."),
      model: request.model.includes("haiku"),
      hooks: existsSync(join(box.project, "hooked")),
      shell: log.includes("shell: oyster"),
      effort: log.includes("heroic"),
    }).toEqual(Object.fromEntries(Object.keys(fields).map((key) => [key, reads(key)])));
  });

  test("holds the name of every key that it is said to read", () => {
    const program = readFileSync(programOf("claude"));
    expect(keysOf("claude").filter((key) => !program.includes(key))).toEqual([]);
  });
});
