import { join, posix, resolve } from "node:path";
import { nearest } from "../../../base/nearest.ts";
import { schema } from "../../../skill/codex-settings.generated.ts";
import { CODEX_FILE, type CodexSettings, codexSettingsOf, voidsFile } from "../../../skill/codex-settings.ts";
import type { Disk } from "../../../skill/disk.ts";
import { pluginOwning } from "../../../skill/plugin/find.ts";
import type { Skill } from "../../../skill/skill.ts";
import { withBody, withCodexFile } from "../../example.ts";
import { describeFault } from "../../read-fault.ts";
import { isFor } from "../../readers.ts";
import { defineRule, type Example, type Problem } from "../../rule.ts";

const IGNORED = "Codex ignores the whole file.";

export const rule = defineRule({
  id: "codex/invalid-settings",
  severity: "warning",
  summary: `A skill's \`${CODEX_FILE}\` has something that Codex ignores, or names a missing icon.`,
  reason:
    "Codex still loads the skill and only writes a line to its log. Invalid YAML or a value of the wrong type loses the whole file, so a skill that was meant to be hidden is offered to the model. Unknown keys are reported only when they look like a known key that is misspelled or misplaced.",
  *skill(skill, context) {
    const { disk } = context.collection;
    if (!isFor("codex", context) || !skill.location || !disk.list(skill.dir).has("agents")) return;
    const settings = codexSettingsOf(skill, disk);
    if (settings) {
      for (const problem of problemsIn(settings, skill, disk)) yield { ...problem, file: settings.file };
    } else if (disk.list(join(skill.dir, "agents")).has("openai.yml")) {
      yield {
        file: disk.read(join(skill.dir, "agents/openai.yml")),
        message: "Codex does not read `openai.yml`.",
        help: "Rename it to `openai.yaml`.",
      };
    }
  },
  examples: (): Example[] => [
    {
      title: "A missing icon, one outside `assets/`, and a colour by name",
      files: withCodexFile(
        "interface:",
        "  icon_small: ./assets/a.svg",
        "  icon_large: a.svg",
        "  brand_color: red",
      ),
      findings: [2, 3, 4].map((line) => `sort/${CODEX_FILE}:${line}`),
    },
    {
      title: "An unquoted colon",
      files: withCodexFile("interface:", "  short_description: Two passes: aisle, price"),
      findings: [`sort/${CODEX_FILE}:2`],
    },
    {
      title: "A key outside its section, and a misspelled one",
      files: withCodexFile("display_name: Sort", "policy:", "  allow-implicit-invocation: false"),
      findings: [1, 3].map((line) => `sort/${CODEX_FILE}:${line}`),
    },
    {
      title: "The wrong extension",
      files: { ...withBody("Sort."), "sort/agents/openai.yml": "" },
      findings: ["sort/agents/openai.yml:1"],
    },
    {
      title: "An icon that exists, and an empty section",
      files: {
        ...withCodexFile("interface:", "  icon_small: ./assets/a.svg", "policy:"),
        "sort/assets/a.svg": "",
      },
      findings: [],
    },
  ],
});

function* problemsIn(settings: CodexSettings, skill: Skill, disk: Disk): Iterable<Problem> {
  const { file, errors, violations, fields = {}, locate } = settings;
  if (file.fault) return yield describeFault(file, file.fault);
  for (const { span, message } of errors) {
    const help = "Set each key once, and put quotes around values that contain punctuation.";
    yield { span, message: `The file is not valid YAML: ${message}. ${IGNORED}`, help };
  }
  for (const violation of violations) {
    const { path, message, help } = violation;
    const effect = voidsFile(violation) ? IGNORED : "Codex ignores the setting.";
    yield { span: locate(path).value, message: `${message} ${effect}`, help };
  }
  for (const [section, { properties }] of Object.entries(schema.properties)) {
    const known = Object.keys(properties);
    for (const path of [...Object.keys(fields).map((key) => [key]), ...keysIn(fields, section)]) {
      const key = path.at(-1) as string;
      const meant = nearest(key, known, 2);
      if (!meant || (meant === key && path.length === 2)) continue;
      const message = `Codex does not read \`${path.join(".")}\`.`;
      yield { span: locate(path).key, message, help: `Write \`${meant}\`, indented below \`${section}:\`.` };
    }
  }
  for (const key of ["icon_small", "icon_large"] as const) {
    const icon = fields.interface?.[key];
    const fault = icon && iconFault(icon, skill, disk);
    if (!fault) continue;
    yield {
      span: locate(["interface", key]).value,
      message: `The icon \`${icon}\` ${fault}, so Codex cannot show it.`,
      help: "Put the image in the skill's `assets/`, and write its path from the skill's folder.",
    };
  }
}

function keysIn(fields: Record<string, unknown>, section: string): string[][] {
  return Object.keys(fields[section] ?? {}).map((key) => [section, key]);
}

function iconFault(icon: string, { dir }: Skill, disk: Disk): string | undefined {
  // The skills of a plugin may share its assets.
  const isShared = icon.startsWith("../") && pluginOwning(dir, disk) !== undefined;
  if (!isShared && !posix.normalize(icon).startsWith("assets/")) return "is not in `assets/`";
  return disk.lookup(dir, resolve(dir, icon)).found ? undefined : "does not exist";
}
