import { forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { LIMITS } from "../../base/limits.ts";
import type { KeyPath } from "../../base/yaml.ts";
import type { Plugin } from "../../skill/plugin/plugin.ts";
import type { Launch } from "./configs.ts";

/** The ways in which agents spell "this plugin's folder", at the start of a path. */
export const PLUGIN_ROOT: RegExp =
  /^\$(?:\{(?:(?:CLAUDE_|CURSOR_|COPILOT_)?PLUGIN_ROOT|extensionPath)\}|(?:CLAUDE_|CURSOR_|COPILOT_)?PLUGIN_ROOT\b)/;

/** The same for a project's `.claude/` folder. */
const PROJECT_ROOT = /^(?:\$\{?CLAUDE_PROJECT_DIR\}?\/|\.\/)?\.claude(?=\/)/;

const LONGEST_COMMAND = 10_000;

/** A program that is run, or one of its arguments. */
export interface LaunchWord {
  /** Without its quotes. */
  value: string;
  /** The JSON string that it is in. */
  at: KeyPath;
  /** The word before it. A program has none. */
  previous: string | undefined;
  /** Absent when no shell reads it. */
  shell?: Word;
}

/** The words of every simple command in a launch. Nothing is run. */
export function wordsOf({ command, args, at }: Launch): LaunchWord[] {
  if (args) {
    return [command, ...args].flatMap((value, index, all) => {
      const place = index === 0 ? ["command"] : ["args", index - 1];
      const previous = index === 0 ? undefined : String(all[index - 1]);
      return typeof value === "string" ? { value, at: [...at, ...place], previous } : [];
    });
  }
  if (command.length > LONGEST_COMMAND) return [];
  const words: LaunchWord[] = [];
  const visit = (node: SyntaxNode, depth: number): void => {
    if (node.type === "Command" && node.name) {
      const all = [node.name, ...node.args.filter((word) => word.type === "Word")];
      for (const [index, shell] of all.entries())
        words.push({ value: shell.value, at: [...at, "command"], previous: all[index - 1]?.value, shell });
    }
    if (depth < LIMITS.nesting) forEachChild(node, (child) => visit(child, depth + 1));
  };
  visit(parse(command), 0);
  return words;
}

/** Whether a word names a file that must already be there, unlike a log or a folder that the command makes. */
export function isScript({ value, previous }: LaunchWord): boolean {
  if (/node_modules|venv\//.test(value)) return false;
  return previous === undefined || /\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1|cmd|jar)$/.test(value);
}

/** The path below the plugin's folder that a word names, if it is known without running anything. */
export function pathInPlugin({ value }: LaunchWord, { isProject }: Plugin): string | undefined {
  const root = isProject ? PROJECT_ROOT : PLUGIN_ROOT;
  const rest = value.replace(root, "").replace(/\$\{(?:\/|pathSeparator)\}/g, "/");
  return root.test(value) && /^\/[^$*?{`\\]+$/.test(rest) ? rest.slice(1) : undefined;
}
