// A secret may go on over the lines below the one that names it. Each kind of block knows where it ends.

import { isSecretPath } from "./calls.ts";
import { normalised } from "./line.ts";
import { secretNamesIn } from "./names.ts";

/** Is given each following line in turn, and says whether it is still inside. */
export type Block = (line: string) => boolean;

/** What `cat -n`, `grep -n`, a diff or a code frame puts before a line. */
const GUTTER = /^(?:[ >]{0,8}\d{1,7}(?:\t|→| ?\||[:-])|[\w./-]{1,200}[:-]\d{1,7}[:-]|[+-](?!-))/;
const FILE_HEADER =
  /^(?:diff --git .* "?b\/|(?:\+\+\+|---) "?(?=[\w./])|==> |\*\*\* (?:Add|Update) File: )([^\t"<]{1,500})/;
/** A quote or a tag that is never closed must not hide all that follows. */
const MAX_UNCLOSED_LINES = 200;

/** The line with a space in place of its gutter. */
export function content(line: string): string {
  return line.replace(GUTTER, (gutter) => (gutter.length === 1 ? " " : ""));
}

const indentOf = (line: string): number => content(line).search(/\S/);

/** The block that a line opens though it holds no secret itself: a secret file, a key or a table with such a column. */
export function blockUnderHeading(line: string): Block | undefined {
  const path = fileOf(line);
  if (path && isSecretPath(path)) {
    return (next) =>
      !/^(?:diff --git|==>|\*\*\* \w+ File:|commit) /.test(next) || isSecretPath(fileOf(next) ?? "");
  }
  if (
    /BEGIN [A-Z\d ]{0,30}PRIVATE KEY|^PuTTY-User-Key-File/.test(line) &&
    !/END [A-Z\d ]{0,30}PRIVATE/.test(line)
  )
    return through((next) => /END [A-Z\d ]{0,30}PRIVATE KEY|^Private-MAC/.test(next));
  const text = content(line).trim();
  if (/^kind: ["']?Secret\b/.test(text)) return (next) => !/^\s*(?:---|EOF|```)/.test(content(next));
  if (text === "stringData:") return deeperThan(line);
  if (text.length > 500 || !/^[\w"|│,;\t -]+$/.test(text)) return undefined;
  const cells = text.split(/[|│;\t]|,(?! )| {2,}/).flatMap((cell) => cell.trim() || []);
  const isHeading = (cell: string): boolean => /^"?[A-Za-z_-]+(?: [A-Za-z]+)?"?$/.test(cell);
  const isSecret = (cell: string): boolean =>
    secretNamesIn(normalised(cell)).some(
      ({ name, certainty }) => certainty === "certain" && !/tokens/i.test(name),
    );
  if (!cells.every(isHeading) || !cells.some(isSecret)) return undefined;
  if (cells.length > 1) return (next) => next.trim() !== "";
  // A name alone on its line is a label or a column, with the value below it.
  return /^"?[\w-]+"?$/.test(text) ? through((next) => /[^\s+=-]/.test(next)) : undefined;
}

/** The rest of the value that a withheld line began. */
export function blockAfterSecret(line: string): Block {
  const text = content(line).trimEnd();
  const marker = /<<[-~<]? ?\\?["']?([A-Za-z_]\w*)/.exec(text)?.[1];
  if (marker && !text.includes("<<<")) return through((next) => content(next).trim() === marker);
  const closer = openQuote(text) ?? openTag(text) ?? { "(": ")", "[": "]" }[text.at(-1) ?? ""];
  if (closer) return through((next) => next.includes(closer));
  const deeper = deeperThan(line);
  let isAwaited = /(?:[=:\\+|,]|=>|\bis)$/.test(text) && !/[:=].*,$/.test(text.slice(-500));
  // YAML lets a list stand level with its key.
  const mayBeList = text.endsWith(":");
  return (next) => {
    const rest = content(next).trim();
    const isInside = isAwaited || (mayBeList && /^\s*- /.test(next)) || deeper(next);
    if (rest !== "") isAwaited = isInside && /[\\+]$/.test(rest) && !/^[\w+/]+\+$/.test(rest);
    return isInside;
  };
}

function fileOf(line: string): string | undefined {
  return FILE_HEADER.exec(line)?.[1]?.trim();
}

function deeperThan(line: string): Block {
  const indent = indentOf(line);
  // The frames of a stack trace are indented too.
  return (next) => (indentOf(next) < 0 || indentOf(next) > indent) && !/^\s+at \S/.test(next);
}

function through(isLast: (line: string) => boolean): Block {
  let left = MAX_UNCLOSED_LINES;
  return (line) => {
    if (left-- <= 0) return false;
    if (isLast(line)) left = 0;
    return true;
  };
}

function openQuote(line: string): string | undefined {
  let open: string | undefined;
  for (const { 0: mark, index } of line.matchAll(/\\.|"""|'''|["'`]/g)) {
    const isApostrophe = mark === "'" && /[A-Za-z]{2}$|^I$/.test(line.slice(Math.max(index - 2, 0), index));
    if (open === mark) open = undefined;
    else if (!open && mark[0] !== "\\" && !isApostrophe) open = mark;
  }
  return open;
}

function openTag(line: string): string | undefined {
  const tag = /^\s*<([\w:.-]+)[^>]*(?<!\/)>/.exec(line)?.[1];
  return tag && !line.includes(`</${tag}`) ? `</${tag}` : undefined;
}
