import fc from "fast-check";
import { type ParseError, parse } from "jsonc-parser";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { describe, expect, test } from "vitest";
import { agentById } from "../../agents/registry.ts";
import { hookedEvents } from "../../guard/setup.ts";
import { applyUndo, undoFor } from "./ledger.ts";
import { HookSite } from "./site.ts";

const siteOf = (id: string) =>
  new HookSite(agentById(id), { project: "/p", state: "/p/.crewloop" }, "/p/file");

function readJson(text: string) {
  const errors: ParseError[] = [];
  const data = parse(text.replace(/^\ufeff/, ""), errors, { allowTrailingComma: true });
  expect(errors).toEqual([]);
  return data;
}

const readToml = (text: string) => getStaticTOMLValue(parseTOML(text.replace(/^\ufeff/, ""))) as never;

function isSubsequence(part: string, whole: string): boolean {
  let at = 0;
  for (const character of whole) if (part.startsWith(character, at)) at += character.length;
  return at === part.length;
}

const saved = (text: fc.Arbitrary<string>) =>
  fc
    .tuple(text, fc.constantFrom("", "\ufeff"), fc.constantFrom("\n", "\r\n"))
    .map(([body, bom, lineEnd]) => bom + body.replaceAll("\n", lineEnd));

/** Items between brackets, with any spacing, comments and maybe a trailing comma. */
const bracketed = ([open, close]: string, items: fc.Arbitrary<string[]>, gaps: string[]) =>
  fc.tuple(items, fc.infiniteStream(fc.constantFrom(...gaps)), fc.boolean()).map(([list, stream, trails]) => {
    const gap = () => stream.next().value;
    const body = list.map((item) => gap() + item + gap()).join(",");
    return `${open}${body}${trails && body ? "," : ""}${gap()}${close}`;
  });

const JSON_GAPS = ["", " ", "\n", "\n\t", "\n    ", " // a, é }\n", "/* ], 😀 */"];
const object = (members: Record<string, fc.Arbitrary<string>>) =>
  bracketed(
    "{}",
    fc
      .record(members, { requiredKeys: [] })
      .map((found) => Object.entries(found).map(([key, value]) => `"${key}": ${value}`)),
    JSON_GAPS,
  );
const array = (item: fc.Arbitrary<string>) => bracketed("[]", fc.array(item, { maxLength: 2 }), JSON_GAPS);
const handler = fc.constant('{ "type": "command", "command": "echo \\"// #, ]\\"" }');
const entries = array(fc.oneof(handler, object({ matcher: fc.constant('"x"'), hooks: array(handler) })));
const events = object({ PreToolUse: entries, preToolUse: entries, Stop: entries, Other: entries });
const jsonFile = saved(
  object({ theme: fc.constant('"dark"'), hooks: events, crewloop: events, last: fc.constant("1.50") }),
);

const TOML_HOOK = ['event = "Stop"', "command = 'echo # ]'"];
const tomlFile = saved(
  fc
    .tuple(
      fc.constantFrom("", "# mine\n", "theme = 'é'\n\n", 'text = """\n[[hooks]]\n"""\n'),
      fc.oneof(
        fc.constantFrom("", `[[hooks]] # mine\n${TOML_HOOK.join("\n")}\n`),
        bracketed("[]", fc.array(fc.constant(`{ ${TOML_HOOK} }`), { maxLength: 2 }), [
          "",
          " ",
          "\n  ",
          " # a, ]\n",
        ]).map((list) => `hooks = ${list} # end\n`),
      ),
      fc.constantFrom("", "\n\n", "[display]\nhooks = 1", "[display]\n# last"),
    )
    .map((parts) => parts.join("")),
);

test.each([
  ["claude", jsonFile, readJson],
  ["cursor", jsonFile, readJson],
  ["agy", jsonFile, readJson],
  ["kimi", tomlFile, readToml],
])("any settings of %s take the hooks, lose nothing, and come back byte for byte", (id, file, read) => {
  const site = siteOf(id);
  const commentsOf = (text: string) => text.match(/a, é }|\], 😀|# a, \]|# mine|# end|# last/g);
  fc.assert(
    fc.property(file, (original) => {
      const added = site.add(original);
      expect(site.events(added).sort()).toEqual(hookedEvents(site.agent).sort());
      expect(isSubsequence(original, added)).toBe(true);
      expect(JSON.stringify(read(added)).match(/crewloop-hook/g)).toHaveLength(
        hookedEvents(site.agent).length,
      );
      if (original.includes("\r")) expect(added).not.toMatch(/[^\r]\n/);
      expect(site.add(added)).toBe(added);

      const stripped = site.remove(added);
      expect(stripped).not.toContain("crewloop-hook");
      expect(commentsOf(stripped)).toEqual(commentsOf(original));
      expect(JSON.stringify(read(stripped)).match(/echo/g)).toEqual(original.match(/echo/g));
      expect(applyUndo(stripped, undoFor(stripped, original))).toBe(original);
    }),
    { seed: 6, numRuns: 150 },
  );
});

describe("JSON", () => {
  const site = siteOf("claude");
  const pretty = (data: object, indent: string) => `${JSON.stringify(data, null, indent)}\n`;

  test.each(["  ", "    ", "\t"])("indented by %j stays as a formatter would write it", (indent) => {
    const original = pretty({ hooks: { Stop: [{ hooks: [{ command: "mine" }] }] }, theme: "dark" }, indent);
    const added = site.add(original);
    expect(added).toBe(pretty(JSON.parse(added), indent));
    // Codex trusts a hook by its position.
    expect(JSON.parse(added).hooks.Stop[0].hooks).toEqual([{ command: "mine" }]);
    expect(site.remove(added)).toBe(original);
  });

  test("a group that the user shares with us keeps their hooks, and an update keeps their timeout", () => {
    const data = JSON.parse(site.add(""));
    const [ours] = data.hooks.Stop[0].hooks;
    data.hooks.Stop[0].hooks = [{ command: "before" }, { ...ours, timeout: 99 }, { command: "after" }];
    const shared = pretty(data, "  ");

    expect(site.add(shared.replaceAll("node -e", "old -e"))).toBe(shared);
    expect(JSON.parse(site.remove(shared))).toEqual({
      hooks: { Stop: [{ hooks: [{ command: "before" }, { command: "after" }] }] },
    });
  });

  test("an update drops our hooks for events that are no longer wanted, and repeats", () => {
    const current = site.add("");
    const data = JSON.parse(current);
    data.hooks.Retired = data.hooks.Stop;
    data.hooks.Stop = [...data.hooks.Stop, ...data.hooks.Stop];
    expect(site.add(pretty(data, "  "))).toBe(current);
  });

  test.each(["", "\n", "// nothing yet", "\ufeff"])("a file of only %j takes hooks", (original) => {
    const added = site.add(original);
    expect(added.startsWith(original)).toBe(true);
    expect(Object.keys(readJson(added).hooks)).toEqual(hookedEvents(site.agent));
  });
});

test.each([
  ["claude", '{\n  "a": 1\n  "b": 2\n}', "file:3: The file is not valid JSON: comma expected."],
  ["claude", '\ufeff{\r\n  "hooks": []\r\n}', 'file:2: "hooks" should be an object.'],
  ["claude", '{ "hooks": {\n\n"Stop": null } }', 'file:3: "Stop" should be an array.'],
  ["claude", "[]", "file:1: The file should be an object."],
  ["claude", "[".repeat(100_000), "file: The file is nested too deeply."],
  ["kimi", "a = 1\na = 2\n", "file:2: The file is not valid TOML"],
  ["kimi", "a = 1\n[hooks]\nb = 2\n", "file:2: `hooks` should be an array."],
  ["pi", "export default () => {};", "file:1: CrewLoop did not write this file"],
])("what cannot be edited is refused by its line (%s, case %#)", (id, text, message) => {
  expect(() => siteOf(id).add(text)).toThrow(message);
});
