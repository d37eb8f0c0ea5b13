import type { Span } from "../base/source-file.ts";
import type { MarkdownDocument } from "./document.ts";

/** A shell command that Claude Code runs while it loads a skill, to put its output into the text. */
export interface LoadCommand extends Span {
  command: string;
}

const INLINE = /(?<=^|\s)!`([^`]+)`/g;
const BLOCK = /```!\s([^`]*(?:`(?!``)[^`]*)*)```/g;

/** Claude Code does not parse the Markdown first, so it also finds those in code blocks and comments. */
export function findLoadCommands({ body, bodyStart }: MarkdownDocument): LoadCommand[] {
  if (!body.includes("!`") && !body.includes("```!")) return [];
  // It does skip inline code in single backticks, such as `milk !`.
  const masked = body.replace(/`[^`\n]+`/g, (span, at: number) =>
    /[!`]/.test(body[at - 1] ?? "") ? span : `\`${" ".repeat(span.length - 2)}\``,
  );
  return [...masked.matchAll(INLINE), ...body.matchAll(BLOCK)].map(
    ({ 0: whole, 1: command = "", index }) => ({
      start: bodyStart + index,
      end: bodyStart + index + whole.length,
      command: command.trim(),
    }),
  );
}
