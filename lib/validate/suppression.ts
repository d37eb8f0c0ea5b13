import type { SourceFile } from "../base/source-file.ts";
import { MarkdownDocument } from "../skill/document.ts";
import { isMarkdown } from "../skill/pages.ts";
import { skipFrontmatter } from "../skill/split.ts";
import type { Finding } from "./finding.ts";

const DIRECTIVE = /(?:(?<!`)<!--|^[ \t]*#)[ \t]*crewloop-disable-(next-line|file)\b(.*)/gm;

/** Rule ids by the line they are switched off for; 0 is the whole file. An empty list means every rule. */
type Directives = Map<number, string[][]>;

/** Tells whether a comment in a file switches a finding off. Each file is scanned once, and only if it has a finding. */
export function createSuppressions(): (file: SourceFile, finding: Finding) => boolean {
  const byFile = new Map<SourceFile, Directives>();
  return (file, { rule, line }) => {
    const directives = byFile.get(file) ?? readDirectives(file);
    byFile.set(file, directives);
    return [0, line].some((at) => directives.get(at)?.some((ids) => ids.length === 0 || ids.includes(rule)));
  };
}

function readDirectives(file: SourceFile): Directives {
  const directives: Directives = new Map();
  if (!file.text.includes("crewloop-disable-")) return directives;
  const document = isMarkdown(file.path) ? new MarkdownDocument(file, skipFrontmatter(file)) : undefined;
  for (const { 1: reach, 2: rest = "", index } of file.text.matchAll(DIRECTIVE)) {
    if (document?.codeBlockAt(index)) continue;
    // Whatever follows ` -- ` is the author's reason.
    const ids = rest.split(/-->|\s--\s/)[0]?.match(/[^\s,]+/g) ?? [];
    let line = reach === "file" ? 0 : file.position(index).line + 1;
    while (line > 0 && line < file.lineCount && file.line(line).trim() === "") line++;
    directives.set(line, [...(directives.get(line) ?? []), ids]);
  }
  return directives;
}
