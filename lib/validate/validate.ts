import { dirname, join, resolve } from "node:path";
import { selectAgents } from "../agents/registry.ts";
import { systemCode } from "../base/errors.ts";
import { isInside, relativePosix } from "../base/paths.ts";
import { repairedTexts, type SourceFile } from "../base/source-file.ts";
import { removeDrafts, writeFileAtomic } from "../base/write-file.ts";
import {
  type Collection,
  collectionOfSkill,
  type LoadOptions,
  loadCollection,
  loadUnsaved,
  parseSkill,
} from "../skill/collection.ts";
import { BASELINE_FILE, subtractBaseline, updateBaseline } from "./baseline.ts";
import { CONFIG_FILES, findUp, loadConfig, NO_CONFIG, type ProjectConfig } from "./config.ts";
import { type Result, runRules, type Settings } from "./engine.ts";
import type { Finding, Report, Severity } from "./finding.ts";

/** One repair can uncover another, as when moved frontmatter turns out to hold a colon. */
const MAX_FIX_PASSES = 5;

export interface CheckOptions {
  /** Also refuse whatever is outside the Agent Skills specification. */
  strict?: boolean;
  /** Ids of the agents that the skills must work in. Defaults to all. */
  agents?: readonly string[];
  /** Severities by rule id. */
  rules?: Readonly<Record<string, Severity | "off">>;
  /** What paths are relative to, in the arguments and in findings. Defaults to the working directory. */
  cwd?: string;
}

export interface ValidateOptions extends CheckOptions, Pick<LoadOptions, "onFound"> {
  /** Repair what can be repaired without losing text, and report the rest. */
  fix?: boolean;
  /** A config file, or `false` for none. Defaults to the nearest one at or above the first path. */
  config?: string | false;
  /** A baseline file, or `false` for none. Defaults to the nearest one at or above the first path. */
  baseline?: string | false;
  /** Accept the current findings into the baseline. */
  updateBaseline?: boolean;
}

export interface TextOptions extends CheckOptions {
  /** Names the text in findings. Nothing is read from it. */
  path?: string;
}

/** Validates the skills at or below some paths. Throws a `CrewLoopError` only when it cannot run at all. */
export function validate(paths: string | readonly string[] = ".", options: ValidateOptions = {}): Report {
  const cwd = resolve(options.cwd ?? ".");
  const given = [paths].flat().map((path) => resolve(cwd, path));
  const first = given[0] ?? cwd;
  const configPath = chooseFile(options.config, CONFIG_FILES, first, cwd);
  const config = configPath ? loadConfig(configPath) : NO_CONFIG;
  const settings = toSettings(options, config);
  const check = (): { collection: Collection; results: Result[] } => {
    const collection = loadCollection(given, {
      exclude: config.excludes,
      onFound: options.onFound,
      allowsNoSkill: true,
    });
    return { collection, results: runRules(collection, settings) };
  };

  let { collection, results } = check();
  const fixed = new Set<string>();
  const unwritable = new Map<string, string>();
  for (let pass = 0; options.fix && pass < MAX_FIX_PASSES; pass++) {
    const texts = repairedTexts(results.filter(({ finding }) => !unwritable.has(finding.file)));
    if (texts.size === 0) break;
    for (const [file, text] of texts) {
      const code = save(file.path, text);
      if (code) unwritable.set(relativePosix(cwd, file.path), code);
      else fixed.add(relativePosix(cwd, file.path));
    }
    ({ collection, results } = check());
  }

  let baseline = chooseFile(options.baseline, [BASELINE_FILE], first, cwd);
  if (options.updateBaseline) {
    // A new baseline goes where the next run will look for it.
    baseline ??= join(
      isInside(cwd, first) ? cwd : first.endsWith(".md") ? dirname(first) : first,
      BASELINE_FILE,
    );
    updateBaseline(baseline, results, given);
  }
  const remaining = baseline ? subtractBaseline(baseline, results) : results;
  return {
    skills: collection.skills.length,
    ...(collection.plugins.length > 0 && { plugins: collection.plugins.length }),
    ...(collection.marketplaces.length > 0 && { marketplaces: collection.marketplaces.length }),
    findings: remaining.map(({ finding }) => finding),
    ...(baseline && { baselined: results.length - remaining.length }),
    ...(options.fix && { fixed: [...fixed] }),
    ...(unwritable.size > 0 && { unwritable: [...unwritable].map(([file, code]) => ({ file, code })) }),
  };
}

/** The findings in one SKILL.md whose text is given, with the config file and baseline that `validate` would use. */
export function validateUnsaved(
  file: SourceFile,
  isOnDisk: boolean,
  options: CheckOptions & Pick<ValidateOptions, "config" | "baseline">,
): Finding[] {
  const cwd = resolve(options.cwd ?? ".");
  const configPath = chooseFile(options.config, CONFIG_FILES, file.path, cwd);
  const baseline = chooseFile(options.baseline, [BASELINE_FILE], file.path, cwd);
  const settings = toSettings(options, configPath ? loadConfig(configPath) : NO_CONFIG);
  const collection = isOnDisk ? loadUnsaved(file) : collectionOf(file.text, { path: file.path });
  const results = runRules(collection, settings).filter((result) => result.file.path === file.path);
  return (baseline ? subtractBaseline(baseline, results) : results).map(({ finding }) => finding);
}

/** The file that an option names, or by default the nearest one at or above `start`. */
function chooseFile(
  option: string | false | undefined,
  names: readonly string[],
  start: string,
  cwd: string,
): string | undefined {
  return option === undefined ? findUp(start, names) : option === false ? undefined : resolve(cwd, option);
}

/** Gives the system's error code if the file cannot be written, so that the other files are still repaired. */
function save(path: string, text: string): string | undefined {
  try {
    removeDrafts(path);
    writeFileAtomic(path, text);
    return undefined;
  } catch (error) {
    if (!systemCode(error)) throw error;
    return systemCode(error);
  }
}

/** Validates skills that are already loaded, with no config file or baseline. */
export function validateCollection(collection: Collection, options: CheckOptions = {}): Finding[] {
  return runRules(collection, toSettings(options, NO_CONFIG)).map(({ finding }) => finding);
}

/** Validates the text of one SKILL.md. Checks that need other files are left out. */
export function validateText(text: string, options: TextOptions = {}): Finding[] {
  return validateCollection(collectionOf(text, options), options);
}

/** The text of one SKILL.md with every safe repair made. */
export function fixText(text: string, options: TextOptions = {}): string {
  const settings = toSettings(options, NO_CONFIG);
  let current = text;
  for (let pass = 0; pass < MAX_FIX_PASSES; pass++) {
    const [next] = repairedTexts(runRules(collectionOf(current, options), settings)).values();
    if (next === undefined) break;
    current = next;
  }
  return current;
}

function collectionOf(text: string, { cwd = ".", path = "SKILL.md" }: TextOptions): Collection {
  return collectionOfSkill(parseSkill(text, resolve(cwd, path)));
}

function toSettings(options: CheckOptions, config: ProjectConfig): Settings {
  return {
    cwd: resolve(options.cwd ?? "."),
    agents: selectAgents(options.agents?.length ? options.agents : config.agents),
    strict: options.strict ?? config.strict ?? false,
    severities: { ...config.rules, ...options.rules },
    isIgnored: config.isIgnored,
  };
}
