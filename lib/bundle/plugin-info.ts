import { basename, dirname, join } from "node:path";
import { parseJsonObject } from "../base/json.ts";
import { readSource } from "../base/source-file.ts";
import { crewsOf } from "../crew/load.ts";
import type { Collection } from "../skill/collection.ts";
import type { Skill } from "../skill/skill.ts";
import type { PluginInfo } from "./manifests.ts";

const SEMVER = /^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;

/** Names the plugin after the crew, else after the manifest that the collection already has, else after its folder. */
export function pluginInfo(skills: readonly Skill[], collection: Collection): PluginInfo {
  const dir = skills[0]?.location?.root ?? "";
  const [crew, ...otherCrews] = crewsOf({ ...collection, skills });
  const isCrew = crew && otherCrews.length === 0 && skills.every(({ crewRoot }) => crewRoot);
  const root = isCrew ? crew.root : basename(dir) === "skills" ? dirname(dir) : dir;
  const crewFile = isCrew ? crew.crewFile.data : undefined;
  const manifests = [".claude-plugin/plugin.json", "package.json"].map((path) => readJson(join(root, path)));
  const values = (key: keyof PluginInfo): string[] =>
    manifests.map((manifest) => manifest?.[key]).filter((value) => typeof value === "string");

  const names = [crewFile?.name ?? "", ...values("name"), basename(root)];
  const name = names.map(toPluginName).find((candidate) => candidate !== "") ?? "skills";
  return {
    name,
    version: values("version").find((version) => SEMVER.test(version)) ?? "0.1.0",
    description: crewFile?.description || values("description")[0] || `The ${name} skills.`,
  };
}

/** The one form that every agent takes: lowercase ASCII words with single hyphens, at most 64 characters. */
function toPluginName(text: string): string {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.slice(0, 64).match(/[a-z\d]+/g) ?? []).join("-");
}

/** These files belong to other tools, so one that is missing or broken simply says nothing. */
function readJson(path: string): Record<string, unknown> | undefined {
  const file = readSource(path);
  return parseJsonObject(file.text.slice(file.start));
}
