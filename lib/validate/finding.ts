import type { AgentId } from "../agents/agent.ts";

/** Only `error` fails a run. */
export type Severity = "error" | "warning" | "info";

export interface Finding {
  rule: string;
  severity: Severity;
  /** Relative to the working directory, with forward slashes. */
  file: string;
  /** Lines and columns start at 1 and count from the top of the file. */
  line: number;
  column: number;
  endLine: number;
  /** The column after the last one. */
  endColumn: number;
  /** What is wrong, and what breaks because of it. */
  message: string;
  /** What to do about it. */
  help: string;
  /** Agents that leave the skill out because of this. */
  droppedBy?: AgentId[];
  /** The roles along the shortest run that breaks a flow rule. */
  trace?: string[];
  /** That same run in words, one move a line. */
  steps?: string[];
  /** `--fix` repairs it. */
  fixable?: true;
}

export interface Report {
  /** How many skills were checked. */
  skills: number;
  /** How many plugins and marketplaces were checked, when there are any. */
  plugins?: number;
  marketplaces?: number;
  findings: Finding[];
  /** How many findings the baseline hid, when there is one. */
  baselined?: number;
  /** How many findings `changed` hid, because they were there before the change. */
  preexisting?: number;
  /** The paths in a list that were skipped, because they do not exist and were in no skill or plugin. */
  missingPaths?: string[];
  /** The rules that came from `plugins`. */
  customRules?: { id: string; severity: Severity | "off"; summary: string; reason: string }[];
  /** The ids in the config file that no loaded plugin defines. */
  unloadedRules?: string[];
  /** The files that a fixing run changed. */
  fixed?: string[];
  /** The files that it could not write, each with the system's error code. */
  unwritable?: { file: string; code: string }[];
}
