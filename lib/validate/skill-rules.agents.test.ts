// biome-ignore-all lint/suspicious/noTemplateCurlyInString: These are Claude Code's variables.
// Each rule that says an agent breaks is compared with what the pinned agent does with the same files.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUILT_IN_SKILLS, CLAUDE_COMMANDS } from "../agents/built-ins.ts";
import { writeTree } from "../base/file-tree.ts";
import { Sandbox } from "../testing/agents/sandbox.ts";
import { drivenAgents } from "../testing/agents/selection.ts";
import { validate } from "./validate.ts";

function plant(box, folder, name, body, keys = "", files = {}) {
  const text = `---\nname: ${name}\ndescription: Sorts.\n${keys}---\n\n${body}\n`;
  writeTree(join(box.project, folder, name), { "SKILL.md": text, ...files });
}

/** The names of the skills that have a finding of one rule. */
function reported(box, id) {
  const findings = validate(box.project).findings.filter(({ rule }) => rule === id);
  return [...new Set(findings.map(({ file }) => /skills\/([^/]+)/.exec(file)[1]))].sort();
}

describe.runIf(drivenAgents().includes("claude"))("Claude Code", () => {
  const SKILLS = ".claude/skills";

  /** What the model is told for each skill that it loads, with no other tool allowed in advance. */
  async function load(box, names, args = []) {
    box.model.script = names.map((skill) => ({ tool: "Skill", input: { skill } }));
    await box.run(["claude", "-p", "--permission-mode=default", "--allowedTools=Skill", ...args], {
      input: "Go.",
    });
    return Object.fromEntries(names.map((name, index) => [name, box.model.seen.at(-1).results[index]]));
  }

  /** Types each command in one session. */
  async function type(box, names) {
    const lines = names.map((name) =>
      JSON.stringify({ type: "user", message: { role: "user", content: `/${name}` } }),
    );
    const command = "claude -p --input-format=stream-json --output-format=stream-json --verbose".split(" ");
    const { stdout } = await box.run(command, { input: `${lines.join("\n")}\n` });
    const events = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    return {
      start: events.find(({ subtype }) => subtype === "init"),
      replies: events.filter(({ type }) => type === "result").map(({ result }) => result),
    };
  }

  test("runs just the examples that are reported", async () => {
    const box = await Sandbox.with(["claude"]);
    const examples = {
      block: "````markdown\nWrite:\n```!\ntouch block\n```\n````",
      comment: "<!-- !`touch comment` -->",
      double: "Write `` !`touch double` `` there.",
      escaped: "```markdown\nToday: \\!`touch escaped`\n```",
      fence: "```markdown\nToday: !`touch fence`\n```",
      joined: "```markdown\ntoday=!`touch joined`\n```",
      single: "```markdown\n`milk !` is `touch single`\n```",
    };
    const names = Object.keys(examples);
    for (const name of names) plant(box, SKILLS, name, examples[name], "allowed-tools: Bash\n");
    await load(box, names);
    const ran = names.filter((name) => existsSync(join(box.project, name)));
    expect(ran).toEqual(["block", "comment", "double", "fence"]);
    expect(reported(box, "command/example-runs")).toEqual(ran);
  });

  test("fails to load just the skills whose commands are reported", async () => {
    const box = await Sandbox.with(["claude"]);
    // A skill's permissions last for the rest of the turn, so those that give any come last.
    const commands = {
      awk: ["ls | awk '{print 1}'"],
      cat: ["cat gone 2>/dev/null"],
      fallback: ["cat gone 2>/dev/null || true"],
      find: ["find gone 2>/dev/null"],
      gh: ["gh auth status || true"],
      ls: ["ls gone 2>/dev/null"],
      piped: ["ls gone 2>/dev/null | head -1"],
      script: ['sh "${CLAUDE_SKILL_DIR}/a.sh"'],
      text: ['echo "in $(pwd)"'],
      version: ["node --version"],
      exact: ["node -e 1 more", "Bash(node -e 1)"],
      git: ["git remote get-url origin 2>/dev/null", "Bash(git *)"],
      nested: ["echo $(git branch)", "Bash(echo *), Bash(git *)"],
      quoted: ['basename "$(pwd)"', "Bash(basename *), Bash(pwd)"],
      prefix: ["node -e 1", "Bash(node:*)"],
      all: ['basename "$(pwd)"', "Bash"],
    };
    writeTree(box.project, { "kit/.claude-plugin/plugin.json": '{ "name": "kit" }' });
    for (const [name, [command, tools = "Read"]] of Object.entries(commands))
      plant(box, "kit/skills", name, `!\`${command}\` LOADED`, `allowed-tools: ${tools}\n`, { "a.sh": "" });
    const names = Object.keys(commands);
    const results = await load(
      box,
      names.map((name) => `kit:${name}`),
      ["--plugin-dir=kit"],
    );
    const failed = names.filter((name) => !results[`kit:${name}`].includes("LOADED")).sort();
    const refused = reported(box, "command/not-allowed");
    expect(reported(box, "command/fails-on-load")).toEqual(["cat", "git", "ls"]);
    expect(failed).toEqual([...refused, "cat", "git", "ls"].sort());
  });

  test("replaces only the exact variables, and sets none in the shell", async () => {
    const box = await Sandbox.with(["claude"]);
    writeTree(box.project, { "kit/.claude-plugin/plugin.json": '{ "name": "kit" }', "kit/a.sh": "" });
    const variables = {
      bare: "$CLAUDE_SKILL_DIR",
      exact: "${CLAUDE_SKILL_DIR}",
      fallback: "${CLAUDE_SKILL_DIR:-.}",
      invented: "${CLAUDE_SKILL_ROOT}",
      "kit:fallback-root": "${CLAUDE_PLUGIN_ROOT:-.}",
      "kit:bare-root": "$CLAUDE_PLUGIN_ROOT",
      "kit:root": "${CLAUDE_PLUGIN_ROOT}",
      outside: "${CLAUDE_PLUGIN_ROOT}",
      short: "${SKILL_DIR}",
    };
    const names = Object.keys(variables);
    const short = (name) => name.replace("kit:", "");
    for (const name of names)
      plant(
        box,
        name === short(name) ? SKILLS : "kit/skills",
        short(name),
        `Run \`sh ${variables[name]}/a.sh\`.`,
        "",
        { "a.sh": "" },
      );
    const results = await load(box, names, ["--plugin-dir=kit"]);
    const kept = names
      .filter((name) => results[name].includes(variables[name]))
      .map(short)
      .sort();
    const unset = ["bare", "bare-root", "invented", "outside", "short"];
    const defaulted = ["fallback", "fallback-root"];
    expect(kept).toEqual([...unset, ...defaulted].sort());
    expect(reported(box, "path/unset-variable")).toEqual(unset);
    expect(reported(box, "path/variable-default")).toEqual(defaulted);

    plant(box, SKILLS, "paged", "Read the page.", "", { "page.md": "${CLAUDE_SKILL_DIR}/a.sh" });
    const read = { tool: "Read", input: { file_path: join(box.project, SKILLS, "paged/page.md") } };
    const shell = { shell: 'echo "[$CLAUDE_SKILL_DIR$CLAUDE_PLUGIN_ROOT$SKILL_DIR]"' };
    const later = await box.ask(
      "claude",
      [{ skill: "paged" }, read, { tool: "Skill", input: { skill: "kit:root" } }, shell],
      {
        args: ["--plugin-dir=kit"],
      },
    );
    expect([later.results[1], later.results[3]]).toEqual([
      expect.stringContaining("${CLAUDE_SKILL_DIR}"),
      expect.stringContaining("[]"),
    ]);
  });

  test("refuses a manual skill to the model, and a hidden one to the user too", async () => {
    const box = await Sandbox.with(["claude"]);
    plant(box, SKILLS, "manual", "Sort.", "disable-model-invocation: true\n");
    plant(box, SKILLS, "nobody", "Sort.", "disable-model-invocation: true\nuser-invocable: false\n");
    for (const result of Object.values(await load(box, ["manual", "nobody"])))
      expect(result).toContain("Ask the user");
    expect((await type(box, ["nobody"])).replies).toEqual([expect.stringContaining("Ask Claude")]);
  });

  test("has the built-in commands and skills that we list, and a skill replaces each command", async () => {
    const box = await Sandbox.with(["claude"]);
    const { start } = await type(box, ["status"]);
    expect(start.skills.toSorted()).toEqual([...BUILT_IN_SKILLS.claude]);
    const internal = /^(?:__|heapdump|auto-mode-setup|workflow-launch-exec)/;
    const listed = start.slash_commands.filter(
      (name) => !start.skills.includes(name) && !internal.test(name),
    );
    expect(listed.filter((name) => !CLAUDE_COMMANDS.has(name))).toEqual([]);

    // It lists neither aliases nor interactive commands, but answers those itself. An unknown one goes to the model.
    const others = [...CLAUDE_COMMANDS, "no-such-command"].filter((name) => !listed.includes(name));
    const { replies } = await type(box, others);
    expect(others.filter((_, index) => replies[index] === "Done.")).toEqual(["no-such-command"]);

    const names = [...CLAUDE_COMMANDS];
    for (const name of names) plant(box, SKILLS, name, `Body of ${name}.`);
    await type(box, names);
    const sent = JSON.stringify(box.model.seen.at(-1).request);
    expect(names.filter((name) => !sent.includes(`Body of ${name}.`))).toEqual([]);
    expect(reported(box, "portability/built-in-name")).toEqual(names.toSorted());
  });
});

describe.runIf(drivenAgents().includes("codex"))("Codex", () => {
  const HIDE = "policy:\n  allow_implicit_invocation: false\n";
  const plantAll = (box, files) => {
    for (const [name, text] of Object.entries(files))
      plant(box, ".agents/skills", name, "Sort.", "", { "agents/openai.yaml": text, "assets/a.svg": "" });
  };

  test("ignores just the files that are reported, and the frontmatter's switch", async () => {
    const box = await Sandbox.with(["codex"]);
    const files = {
      bom: `\uFEFF${HIDE}`,
      colon: `interface:\n  short_description: a: b\n${HIDE}`,
      empty: `interface:\n${HIDE}`,
      list: `interface:\n  default_prompt: [a]\n${HIDE}`,
      misplaced: "allow_implicit_invocation: false\n",
      number: `interface:\n  display_name: 12\n${HIDE}`,
      product: `${HIDE}  products: [shop]\n`,
      quoted: HIDE.replace("false", '"false"'),
      tool: `dependencies:\n  tools: [a]\n${HIDE}`,
      twice: HIDE + HIDE,
      unknown: `owner: kitchen\n${HIDE}`,
    };
    plantAll(box, files);
    plant(box, ".agents/skills", "yml", "Sort.", "", { "agents/openai.yml": HIDE });
    plant(box, ".agents/skills", "manual", "Sort.", "disable-model-invocation: true\n");
    const offered = (await box.skillsOf("codex")).map(({ name }) => name);
    const invalid = reported(box, "codex/invalid-settings");
    expect(offered.sort()).toEqual([...invalid, "manual", ...BUILT_IN_SKILLS.codex].sort());
    expect(reported(box, "codex/policy-differs")).toEqual(["bom", "empty", "number", "unknown"]);
  });

  test("drops just the settings that are reported", async () => {
    const box = await Sandbox.with(["codex"]);
    const settings = {
      color: "brand_color: red",
      fine: "icon_small: ./assets/a.svg",
      outside: "icon_small: SKILL.md",
      prompt: `default_prompt: ${"a".repeat(1025)}`,
      summary: `short_description: ${"a".repeat(1025)}`,
      title: `display_name: ${"a".repeat(65)}`,
    };
    plantAll(
      box,
      Object.fromEntries(Object.entries(settings).map(([name, line]) => [name, `interface:\n  ${line}\n`])),
    );
    const input = [
      { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
      { id: 2, method: "skills/list", params: { cwds: [box.project] } },
    ].map((message) => `${JSON.stringify(message)}\n`);
    // The server stops when its input ends, so that stays open until the answer is there.
    const serve = `(cat; until grep -qs '^{"id":2' out; do sleep 0.1; done) | codex app-server > out; grep '^{"id":2' out`;
    const { stdout } = await box.run(["sh", "-c", serve], { input: input.join("") });
    const own = JSON.parse(stdout).result.data[0].skills.filter(({ name }) => name in settings);
    const dropped = own.filter((skill) => !skill.interface).map(({ name }) => name);
    expect(dropped.sort()).toEqual(["color", "outside", "prompt", "summary", "title"]);
    expect(reported(box, "codex/invalid-settings")).toEqual(dropped);
  });
});
