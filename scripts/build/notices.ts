import { readdirSync, readFileSync } from "node:fs";
import { writeFileAtomic } from "../../lib/base/write-file.ts";

/** Bundled libraries keep their licences, in one file beside the bundles. */
export function writeNotices(inputs: readonly string[]): void {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8").trim() : ""}`;
  });
  // The icons' package comes without their licence.
  notices.push(`Lucide icons (ISC)\n\n${readFileSync("scripts/build/icons-licence.txt", "utf8").trim()}`);
  writeFileAtomic("dist/THIRD-PARTY-NOTICES.txt", `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
