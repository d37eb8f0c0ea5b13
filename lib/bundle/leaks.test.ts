import { createHash, generateKeyPairSync } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { selectSkills } from "../site/content/selection.ts";
import { runCli, tempTree } from "../testing/cli.ts";
import { skillText } from "../validate/example.ts";
import { loadProject } from "../validate/project.ts";

const random = createHash("sha512").update("seed").digest("base64").replace(/\W/g, "");
const TOKEN = `ghp_${random.slice(0, 36)}`;
const KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});
const CONFIG = `{\n  "token": "${TOKEN}"\n}\n`;
const linking = (body) => ({ "sort/SKILL.md": skillText("sort", body) });

/** The place at which each command objects to the skill `sort`, and whether any shipped it. */
function outcomes(tree) {
  const kit = tempTree({ ...linking("Sort."), ...tree });
  const project = tempTree({ ".git/HEAD": "" });
  const env = { HOME: tempTree(), PATH: tempTree() };
  const run = (cwd, ...args) => {
    const { stdout, stderr } = runCli(args, { cwd, env });
    expect((stdout + stderr).replace(/\\u0000|<U\+0000>|[^\w]/g, "")).not.toContain(random.slice(4, 20));
    return stdout;
  };
  const install = ["install", "--project", "--no-hooks", "--agent", "claude", "--from", kit];
  return {
    validate:
      [...run(kit, "validate").matchAll(/(\S+:\d+):\d+ +error +security\/credential/g)]
        .map((hit) => hit[1])
        .join() || undefined,
    pack: /(\S+:\d+) This looks like a real/.exec(run(kit, "pack"))?.[1],
    install: /(\S+:\d+): This looks like a real/.exec(run(project, ...install))?.[1],
    site: /at (\S+)\.$/.exec(selectSkills(loadProject(kit), kit).leftOut[0]?.reason)?.[1],
    shipped: [join(kit, "packed/sort.skill"), join(project, ".claude/skills/sort")].map(existsSync),
  };
}

test.each([
  ["sort/config.json:2", { "sort/config.json": CONFIG }],
  ["sort/keys/deploy_key:1", { "sort/keys/deploy_key": KEY }],
  ["sort/token.json:1", { "sort/token.json": JSON.stringify({ refresh_token: random }) }],
  ["sort/wrapped.yaml:2", { "sort/wrapped.yaml": `refresh_token:\n  ${random}\n` }],
  ["sort/unlinked.md:1", { "sort/unlinked.md": TOKEN }],
  ["sort/utf-16.json:2", { "sort/utf-16.json": Buffer.from(`\uFEFF${CONFIG}`, "utf16le") }],
  ["sort/large.bin:2", { "sort/large.bin": Buffer.concat([Buffer.alloc(3e6, 0xff), Buffer.from(CONFIG)]) }],
  ["sort/alias.json:2", { "sort/alias.json": { symlink: "../config.json" }, "config.json": CONFIG }],
  [
    "shared/config.json:2",
    { ...linking("[a](../shared/a.md)"), "shared/a.md": "`./config.json`", "shared/config.json": CONFIG },
  ],
])("every command refuses %s", (place, tree) => {
  expect(outcomes(tree)).toEqual({
    validate: place,
    pack: place,
    install: place,
    site: place,
    shipped: [false, false],
  });
});

test.each([
  [
    "the rule is off",
    { "sort/a.json": CONFIG, "crewloop.config.yaml": "rules: { security/credential: off }" },
  ],
  [
    "the rule ignores the path",
    { "sort/a.json": CONFIG, "crewloop.config.yaml": "ignoreRules: { security/credential: [a.json] }" },
  ],
  ["the config ignores the path", { "sort/a.json": CONFIG, "crewloop.config.yaml": "ignore: [a.json]" }],
  [
    "a comment overrules it",
    { "sort/a.yaml": `# crewloop-disable-next-line security/credential\nkey: ${TOKEN}` },
  ],
  ["it is a sample", linking(`Example: ${TOKEN}`)],
  [
    "its files are left out",
    {
      ...linking("[a](local.md)"),
      "sort/.env": TOKEN,
      "sort/local.md": TOKEN,
      "sort/local.sh": TOKEN,
      ".gitignore": "local.*",
    },
  ],
])("no command objects when %s", (_, tree) => {
  expect(outcomes(tree)).toEqual({ shipped: [true, true] });
});
