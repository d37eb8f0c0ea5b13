import { sha256 } from "../base/digest.ts";
import { compareText, truncate } from "../base/words.ts";
import { SKILL_FILE } from "../skill/discover.ts";
import { uniqueIds } from "../skill/ids.ts";
import { toSkillName } from "../skill/name.ts";
import { zipSkill } from "./archive.ts";
import type { SkillBundle } from "./bundle.ts";

const SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
/** What the `skills` client takes. It passes over any other entry without a word. */
const CLIENT = { name: /^[a-z\d-]{1,64}$/, description: 1024, files: 1000, bytes: 50 * 1024 * 1024 };

/** The name under which the index offers a skill, or nothing when clients could not install it from there. */
export function discoveryName({ skill, files }: SkillBundle): string | undefined {
  const { errors, repairs } = skill.frontmatter;
  const isReadable = skill.fields.name && skill.description && errors.length + repairs.length === 0;
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  const fits = files.length > 0 && files.length <= CLIENT.files && bytes <= CLIENT.bytes;
  const name = toSkillName(skill.name);
  return isReadable && fits && CLIENT.name.test(name) ? name : undefined;
}

/** The discovery index and what it points to, by path below `/.well-known/agent-skills/`. Of namesakes it offers the main copy. */
export function discoveryFiles(bundles: readonly SkillBundle[]): Map<string, Uint8Array> {
  const ids = uniqueIds(bundles.map(({ skill }) => skill));
  const files = new Map<string, Uint8Array>();
  const skills = bundles.flatMap((bundle) => {
    const name = discoveryName(bundle);
    if (!name || ids.get(bundle.skill) !== name) return [];
    const only = bundle.files.length === 1 ? bundle.files[0] : undefined;
    const url = only ? `${name}/${SKILL_FILE}` : `${name}.zip`;
    const content = only ? only.content : zipSkill(bundle, "root");
    files.set(url, content);
    return {
      name,
      type: only ? "skill-md" : "archive",
      description: truncate(bundle.skill.description, CLIENT.description),
      url,
      digest: `sha256:${sha256(content)}`,
    };
  });
  skills.sort((a, b) => compareText(a.name, b.name));
  return files.set("index.json", Buffer.from(`${JSON.stringify({ $schema: SCHEMA, skills }, null, 2)}\n`));
}
