import { posix } from "node:path";
import { zipSkill } from "../../bundle/archive.ts";
import { discoveryFiles, discoveryName } from "../../bundle/discovery.ts";
import { SKILL_FILE } from "../../skill/discover.ts";
import { uniqueIds } from "../../skill/ids.ts";
import { ownFile, rootOf, type Site } from "./addresses.ts";
import type { Output } from "./output.ts";
import type { Listed } from "./selection.ts";

export interface Download {
  /** The name under which the discovery index offers the skill. */
  name?: string;
  download?: string;
}

/** Writes what programs fetch: the discovery index, an archive of each skill, and `llms.txt`. */
export function writeDownloads(
  listed: readonly Listed[],
  about: { title: string; description?: string },
  site: Site,
  output: Output,
): Map<Listed, Download> {
  const root = rootOf(site);
  for (const [path, content] of discoveryFiles(listed.map(({ bundle }) => bundle)))
    output.write(posix.join(root, ".well-known/agent-skills", path), content);

  // Without a real address, a path is right wherever the site ends up.
  const origin = new URL(site.url).hostname === "localhost" ? "" : site.url;
  const ids = uniqueIds(listed.map(({ skill }) => skill));
  const offers = new Map<Listed, Download>();
  const lines = listed.map((each) => {
    const { skill, id, bundle } = each;
    const name = discoveryName(bundle);
    const archive = ownFile(site, "downloads", `${id}.zip`);
    if (!bundle.fault) output.write(archive, zipSkill(bundle, "folder"));
    offers.set(each, {
      name: name === ids.get(skill) ? name : undefined,
      download: bundle.fault ? undefined : site.baseUrl + archive,
    });
    const text = ownFile(site, "text", `${id}.txt`);
    output.write(text, skill.file.text.slice(skill.file.start));
    return `- [${inline(skill.name)}](${origin}${site.baseUrl}${text}): ${inline(skill.description)}`;
  });
  const summary = about.description ?? `Agent skills. Each link leads to the text of a ${SKILL_FILE}.`;
  const text = `# ${inline(about.title)}\n\n> ${inline(summary)}\n\n## Skills\n\n${lines.join("\n")}\n`;
  output.write(posix.join(root, "llms.txt"), text);
  return offers;
}

function inline(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\[\]<]/g, "\\$&");
}
