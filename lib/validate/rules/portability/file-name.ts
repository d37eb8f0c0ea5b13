import { diskKey, relativePosix } from "../../../base/paths.ts";
import { SourceFile } from "../../../base/source-file.ts";
import { withBody } from "../../example.ts";
import { defineRule, type Example, type Problem } from "../../rule.ts";
import { shippedFiles } from "../../shipped/files.ts";
import { shownPath } from "../../shipped/texts.ts";

const FAULTS: readonly [RegExp, string][] = [
  [/[<>:"|?*\\]|[^ -\u{10ffff}]/u, "contains"],
  [/(?<=^|\/)(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?=[./]|$)/i, "uses the reserved name"],
  [/[. ](?=\/|$)/, "has a name that ends in"],
];

function* refusedOnWindows(path: string, source: string): Iterable<Problem> {
  for (const [pattern, fault] of FAULTS) {
    const found = pattern.exec(path)?.[0];
    if (!found) continue;
    return yield {
      file: new SourceFile(source, ""),
      message: `\`${path}\` ${fault} \`${found}\`, so no agent can install it on Windows.`,
      help: "Rename it. Until then, git cannot check out the repository there.",
    };
  }
}

export const rule = defineRule({
  id: "portability/file-name",
  severity: "warning",
  summary: "A file of a skill, or a plugin's command or subagent, has a name that Windows refuses.",
  reason:
    'Windows allows none of `<>:"|?*\\` in a name, no dot or space at its end, and no device name such as `aux` or `nul`, even with an extension. On Windows and macOS, two names that differ only in letter case are one file.',
  *skill(skill, { collection }) {
    const seen = new Map<string, string>();
    for (const member of shippedFiles(skill, collection.disk)) {
      const { path } = member;
      yield* refusedOnWindows(path, shownPath(member, skill));
      const twin = seen.get(diskKey(path));
      seen.set(diskKey(path), path);
      if (twin === undefined) continue;
      yield {
        file: new SourceFile(shownPath(member, skill), ""),
        message: `\`${path}\` and \`${twin}\` are the same file on Windows and macOS, so one of them is lost there.`,
        help: "Rename or remove one of them.",
      };
    }
  },
  prompt: ({ dir, file }) => refusedOnWindows(relativePosix(dir, file.path), file.path),
  examples: (): Example[] => [
    {
      title: "A colon, and a device name",
      files: { ...withBody("Sort."), "sort/notes/shop:north.md": "", "sort/aux.py": "" },
      findings: ["sort/aux.py:1", "sort/notes/shop:north.md:1"],
    },
    {
      title: "Similar names",
      files: { ...withBody("Sort."), "sort/auxiliary.py": "", "sort/a b.md": "" },
      findings: [],
    },
  ],
});
