import { join } from "node:path";
import type { SourceFile, Span } from "../../base/source-file.ts";
import type { Plugin } from "../../skill/plugin/plugin.ts";
import type { Context } from "../rule.ts";
import { launchesOf } from "./configs.ts";
import { isScript, pathInPlugin, wordsOf } from "./launch-words.ts";
import { isChosen, placeOf } from "./manifests.ts";

/** A hook's command as its file has it, or a whole script. */
export interface HookText {
  file: SourceFile;
  /** Where `text` starts in the file. */
  start: number;
  text: string;
}

/** The commands of the hooks that Claude Code runs, and once each the scripts that they start. */
export function hookTexts(plugin: Plugin, context: Context): HookText[] {
  if (!isChosen("claude", context)) return [];
  const { disk } = context.collection;
  const hooks = launchesOf(plugin).filter(({ kind, agent }) => kind === "hook" && agent === "claude");
  const commands = hooks.map((hook) => {
    const { file, span } = placeOf(hook, [...hook.at, "command"]);
    return { file, start: span.start, text: file.text.slice(span.start, span.end) };
  });
  const paths = hooks
    .flatMap(wordsOf)
    .filter(isScript)
    .flatMap((word) => pathInPlugin(word, plugin) ?? []);
  const scripts = [...new Set(paths.map((path) => join(plugin.root, path)))].flatMap((path) => {
    const found = disk.lookup(plugin.root, path);
    if (!found.found || found.kind !== "file") return [];
    const file = disk.read(found.path);
    return { file, start: 0, text: file.text };
  });
  return [...commands, ...scripts];
}

/** The matches of a global pattern that are not on a comment's line, each with its place. */
export function matchesIn(
  { file, start, text }: HookText,
  pattern: RegExp,
): { match: RegExpExecArray; span: Span }[] {
  return [...text.matchAll(pattern)]
    .map((match) => ({
      match,
      span: { start: start + match.index, end: start + match.index + match[0].length },
    }))
    .filter(({ span }) => !/^\s*(?:#|\/\/|\/?\*)/.test(file.line(file.position(span.start).line)));
}
