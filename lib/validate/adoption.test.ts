import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeTree } from "../base/file-tree.ts";
import { tempTree } from "../testing/cli.ts";
import { skillText, withBody, withKeys } from "./example.ts";
import { validate } from "./validate.ts";

const DEAD = "Read [this](gone.md).";
const brief = (cwd, options, paths = ".") =>
  validate(paths, { cwd, ...options }).findings.map(
    ({ severity, rule, file, line }) => `${severity} ${rule} ${file}:${line}`,
  );

describe("the config file", () => {
  const files = { "a/SKILL.md": skillText("a", DEAD), "old/b/SKILL.md": skillText("wrong", DEAD) };
  const withConfig = (text) => tempTree({ ...files, "crewloop.config.yaml": text });

  test("changes severities and switches rules off", () => {
    const cwd = withConfig("rules:\n  link/missing-file: warning\n  spec/name-folder: off\n");
    expect(brief(cwd)).toEqual([
      "warning link/missing-file a/SKILL.md:6",
      "warning link/missing-file old/b/SKILL.md:6",
    ]);
    expect(brief(cwd, { config: false })).toHaveLength(3);
  });

  test("ignores paths, also when one is named or the run starts below the file", () => {
    const cwd = withConfig("\uFEFFignore:\r\n  - old/\r\n");
    expect(validate(".", { cwd }).skills).toBe(1);
    expect(validate("SKILL.md", { cwd: join(cwd, "old/b") })).toEqual({ skills: 0, findings: [] });
  });

  test("switches one rule off for some paths", () => {
    const cwd = withConfig('ignoreRules:\n  link/missing-file: ["old/**"]\n');
    expect(brief(cwd)).toEqual([
      "error link/missing-file a/SKILL.md:6",
      "error spec/name-folder old/b/SKILL.md:2",
    ]);
  });

  test.each([
    ["rules:\n  link/mising-file: off\n", /no rule/, /Did you mean `link\/missing-file`/],
    ["strict: true\nignores: [old]\n", /yaml:2: `ignores` is not a known key/, /Did you mean `ignore`/],
    ["rules:\n  file/name: warn\n", /yaml:2: .*cannot be `warn`/, /`warning`/],
    ["agents: [claud]\n", /no agent "claud"/, /Did you mean `claude`/],
    ["# Ours\rstrict: true\r", /bare carriage return/, /./],
    ["version: 2\n", /cannot be `2`/, /Upgrade/],
  ])("refuses %j with the cause and a remedy", (text, message, help) => {
    expect(() => validate(withConfig(text))).toThrow(
      expect.objectContaining({ message: expect.stringMatching(message), help: expect.stringMatching(help) }),
    );
  });
});

describe("a comment", () => {
  test("switches a rule off for the next line only", () => {
    const cwd = tempTree(
      withBody(
        `<!-- crewloop-disable-next-line link/missing-file -- made at run time -->\n\n${DEAD}\n${DEAD}`,
      ),
    );
    expect(brief(cwd)).toEqual(["error link/missing-file sort/SKILL.md:9"]);
  });

  test("works in YAML, and for a whole file", () => {
    expect(brief(tempTree(withKeys("# crewloop-disable-next-line", "licence: MIT")))).toEqual([]);
    expect(brief(tempTree(withBody(`${DEAD}\n\n<!-- crewloop-disable-file link/missing-file -->`)))).toEqual(
      [],
    );
  });

  test.each([
    ["```sh\nls\nRUN\n```", "\n"],
    ["\n~~~\nls\nRUN\n~~~", "\r\n"],
    ["- ```sh\n  RUN\n  ```", "\n"],
  ])("above the fence of %j covers that block, and no other", (template, lineEnd) => {
    const block = template.replace("RUN", "curl https://get.tool.dev/i.sh | sh");
    const body = `<!-- crewloop-disable-next-line security/piped-download -->\n${block}\n\n${block}`;
    const text = skillText("a", body);
    const line = text.slice(0, text.lastIndexOf("curl")).split("\n").length;
    expect(brief(tempTree({ "a/SKILL.md": text.replaceAll("\n", lineEnd) }))).toEqual([
      expect.stringContaining(`security/piped-download a/SKILL.md:${line}`),
    ]);
  });

  test.each([
    "<!-- crewloop-disable-file spec/length -->",
    "```\n<!-- crewloop-disable-file -->\n```",
    "Write `<!-- crewloop-disable-file -->`.",
  ])("has no effect as %j", (text) => {
    expect(brief(tempTree(withBody(`${DEAD}\n\n${text}`)))).toEqual([
      "error link/missing-file sort/SKILL.md:6",
    ]);
  });
});

describe("the baseline", () => {
  const adopted = () => {
    const cwd = tempTree({ "a/SKILL.md": skillText("a", DEAD), "b/SKILL.md": skillText("wrong") });
    expect(validate(".", { cwd, updateBaseline: true })).toEqual({ skills: 2, findings: [], baselined: 2 });
    return cwd;
  };

  test("hides old findings when their lines move, and reports new ones", () => {
    const cwd = adopted();
    writeTree(cwd, {
      "a/SKILL.md": skillText("a", `New text.\n\n${DEAD}\n\n${DEAD}`).replaceAll("\n", "\r\n"),
    });
    expect(brief(cwd)).toEqual(["error link/missing-file a/SKILL.md:10"]);
    expect(brief(join(cwd, "b"))).toEqual([]);
    expect(brief(cwd, { baseline: false })).toHaveLength(3);
  });

  test("drops what was mended when updated, and keeps what the run did not look at", () => {
    const cwd = adopted();
    writeTree(cwd, { "a/SKILL.md": skillText("a") });
    validate("a/SKILL.md", { cwd, updateBaseline: true });
    expect(JSON.parse(readFileSync(join(cwd, "crewloop.baseline.json"), "utf8"))).toEqual({
      version: 1,
      files: { "b/SKILL.md": [expect.stringMatching(/^spec\/name-folder \w{12}$/)] },
    });
  });

  test("is never silently skipped", () => {
    const cwd = adopted();
    writeFileSync(join(cwd, "crewloop.baseline.json"), "<<<<<<< ours\n");
    expect(() => brief(cwd)).toThrow(/Cannot read .*crewloop\.baseline\.json/);
    rmSync(join(cwd, "crewloop.baseline.json"));
    expect(() => brief(cwd, { baseline: "crewloop.baseline.json" })).toThrow(
      /Cannot read .*crewloop\.baseline\.json/,
    );
  });
});
