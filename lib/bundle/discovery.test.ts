import { createHash } from "node:crypto";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { bundlesIn } from "../testing/bundle.ts";
import { tempTree } from "../testing/cli.ts";
import { skillText } from "../validate/example.ts";
import { discoveryFiles } from "./discovery.ts";

test("offers each skill that a client can install, once, with the digest of its file", () => {
  const root = tempTree({
    ".mirror/sort/SKILL.md": skillText("sort", "A mirror."),
    "sort/SKILL.md": skillText("sort"),
    "pay/SKILL.md": skillText("Pay Now"),
    "pay/fees.md": "",
    "long/SKILL.md": `---\nname: long\ndescription: ${"🙂".repeat(600)}\n---\n`,
    "整理/SKILL.md": skillText("整理"),
    "bare/SKILL.md": "No frontmatter.",
  });
  const files = discoveryFiles(bundlesIn(root));
  const { $schema, skills } = JSON.parse(files.get("index.json").toString());
  expect($schema).toBe("https://schemas.agentskills.io/discovery/0.2.0/schema.json");
  expect(skills).toMatchObject([
    { name: "long" },
    { name: "pay-now", type: "archive", url: "pay-now.zip" },
    { name: "sort", type: "skill-md", url: "sort/SKILL.md" },
  ]);
  for (const { url, digest, description } of skills) {
    expect(digest).toBe(`sha256:${createHash("sha256").update(files.get(url)).digest("hex")}`);
    expect(description.length).toBeLessThanOrEqual(1024);
  }
  expect(files.get("sort/SKILL.md").toString()).toBe(skillText("sort"));
  expect(Object.keys(unzipSync(files.get("pay-now.zip")))).toEqual(["SKILL.md", "fees.md"]);
});
