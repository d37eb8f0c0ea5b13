import { join, resolve } from "node:path";
import type { Agent } from "../agents/agent.ts";
import { selectAgents } from "../agents/registry.ts";
import { CrewLoopError } from "../base/errors.ts";
import { realPath } from "../base/locations.ts";
import { isInside } from "../base/paths.ts";
import type { Collection } from "../skill/collection.ts";
import { ARCHIVE_EXTENSION, PLUGIN_FOLDER } from "../skill/pack-output.ts";
import type { Skill } from "../skill/skill.ts";
import type { Finding } from "../validate/finding.ts";
import { realDirOf } from "../validate/shipped/policy.ts";
import { zipSkill } from "./archive.ts";
import { createBundler, type SkillBundle } from "./bundle.ts";
import { refusals, uploadRefusals } from "./check.ts";
import { type ChosenSkills, chooseSkills } from "./choose.ts";
import { manifestsFor, type PluginInfo } from "./manifests.ts";
import { type Backup, type Output, writeOutput } from "./output.ts";
import { pluginInfo } from "./plugin-info.ts";

export interface PackOptions {
  out: string;
  /** Ids of the agents that must load every packed skill, and that get a manifest. Defaults to all. */
  agents?: readonly string[];
  /** Replace files that were edited since the last pack, after backing them up. */
  force?: boolean;
}

export interface PackResult {
  out: string;
  plugin: PluginInfo;
  /** `uploadRefusals` is empty unless Claude Code is among the agents. */
  packed: { bundle: SkillBundle; uploadRefusals: Finding[] }[];
  refused: { skill: Skill; findings: Finding[] }[];
  copies: ChosenSkills["copies"];
  backup?: Backup;
}

/** Writes a `.skill` file for each skill of a collection, and one plugin folder that holds them all. */
export function pack(collection: Collection, options: PackOptions): PackResult {
  const agents = selectAgents(options.agents);
  const out = resolve(options.out);
  const { skills, copies } = chooseSkills(collection);
  protectSources(skills, join(out, PLUGIN_FOLDER));

  const bundler = createBundler(collection);
  const result: PackResult = { out, plugin: pluginInfo(skills, collection), packed: [], refused: [], copies };
  const isForClaude = agents.some(({ id }) => id === "claude");
  for (const skill of skills) {
    const bundle = bundler.bundle(skill);
    const findings = refusals(bundle, agents);
    if (findings.length > 0) result.refused.push({ skill, findings });
    else result.packed.push({ bundle, uploadRefusals: isForClaude ? uploadRefusals(bundle) : [] });
  }
  result.backup = writeOutput(out, outputOf(result, agents), options.force ?? false);
  return result;
}

function outputOf({ packed, plugin }: PackResult, agents: readonly Agent[]): Output {
  const output: Output = new Map();
  if (packed.length === 0) return output;
  for (const { bundle } of packed) {
    output.set(bundle.name + ARCHIVE_EXTENSION, { content: zipSkill(bundle, "folder"), executable: false });
    for (const file of bundle.files) output.set(`${PLUGIN_FOLDER}/skills/${bundle.name}/${file.path}`, file);
  }
  for (const [path, text] of manifestsFor(agents, plugin))
    output.set(`${PLUGIN_FOLDER}/${path}`, { content: Buffer.from(text), executable: false });
  return output;
}

function protectSources(skills: readonly Skill[], pluginFolder: string): void {
  const real = realPath(pluginFolder);
  if (!real || !skills.some((skill) => isInside(real, realDirOf(skill)))) return;
  throw new CrewLoopError(
    `The skills to pack are in ${pluginFolder}, which is where the output would go.`,
    "Choose another folder with --out.",
  );
}
