import { bulletList, codexList, type ListedSkill, type ListingReader, taggedList } from "./listing.ts";
import type { DrivenAgent } from "./recipes.ts";

export type ToolCall = [name: string, input: object];

/** How one agent talks to its model. */
interface Dialect {
  /** Captures the folder that the agent says it works in. */
  cwd: RegExp;
  listing: ListingReader;
  skill: (skill: ListedSkill) => ToolCall;
  shell: (command: string) => ToolCall;
  write: (path: string, content: string) => ToolCall;
}

function addFilePatch(path: string, content: string): string {
  const lines = content.replace(/\n$/, "").replace(/^/gm, "+");
  return `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\nPATCH`;
}

export const DIALECTS: Record<DrivenAgent, Dialect> = {
  claude: {
    cwd: /Primary working directory: (.*)/,
    listing: bulletList(/^The following skills are available.*?<\/system-reminder>/ms),
    skill: ({ name }) => ["Skill", { skill: name }],
    shell: (command) => ["Bash", { command }],
    write: (path, content) => ["Write", { file_path: path, content }],
  },
  codex: {
    cwd: /<cwd>(.*)<\/cwd>/,
    listing: codexList,
    skill: ({ location }) => ["exec_command", { cmd: `cat '${location}'` }],
    shell: (cmd) => ["exec_command", { cmd }],
    write: (path, content) => ["exec_command", { cmd: addFilePatch(path, content) }],
  },
  opencode: {
    cwd: /Working directory: (.*)/,
    listing: taggedList,
    skill: ({ name }) => ["skill", { name }],
    shell: (command) => ["bash", { command }],
    write: (path, content) => ["write", { filePath: path, content }],
  },
  kimi: {
    cwd: /working directory is `(.*?)`/,
    listing: bulletList(/Current available skills:$.*?\n\n/ms),
    skill: ({ name }) => ["Skill", { skill: name }],
    shell: (command) => ["Bash", { command }],
    write: (path, content) => ["Write", { path, content }],
  },
  pi: {
    cwd: /<cwd>\n(.*)/,
    listing: taggedList,
    skill: ({ location }) => ["read", { path: location }],
    shell: (command) => ["bash", { command }],
    write: (path, content) => ["write", { path, content }],
  },
  qwen: {
    cwd: /working in the directory: (.*)/,
    listing: taggedList,
    skill: ({ name }) => ["skill", { skill: name }],
    shell: (command) => ["run_shell_command", { command }],
    write: (path, content) => ["write_file", { file_path: path, content }],
  },
  copilot: {
    cwd: /Current working directory: (.*)/,
    listing: taggedList,
    skill: ({ name }) => ["skill", { skill: name }],
    shell: (command) => ["bash", { command, description: "Run a command" }],
    write: (path, content) => ["create", { path, file_text: content }],
  },
  gemini: {
    cwd: /Workspace Directories:\*\*\n +- (.*)/,
    listing: taggedList,
    skill: ({ name }) => ["activate_skill", { name }],
    shell: (command) => ["run_shell_command", { command }],
    write: (path, content) => ["write_file", { file_path: path, content }],
  },
};
