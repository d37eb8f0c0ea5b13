import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../../lib/agents/agent.ts";
import { agents } from "../../lib/agents/registry.ts";
import { packageRoot } from "../../lib/base/package.ts";
import { markdownTable } from "../../lib/crew/wording.ts";
import { PINS } from "../../lib/testing/agents/pins.ts";
import { RECIPES } from "../../lib/testing/agents/recipes.ts";

const PATH = "docs/testing.md";
const GENERATED_TABLE = /(?<=^<!-- Generated .* -->\n\n)(?:\|.*\n)+/m;

function row({ id, name }: Agent): string[] {
  if (!(id in PINS)) return [name, "Only read about", ""];
  const evidence = id in RECIPES ? "Run" : "Only its skill list was run, since it needs its vendor's service";
  return [name, evidence, PINS[id as keyof typeof PINS].version];
}

/** The page on testing, with its table of agents and versions brought up to date. */
export function testingPage(): [path: string, text: string] {
  const page = readFileSync(join(packageRoot, PATH), "utf8");
  if (!GENERATED_TABLE.test(page)) throw new Error(`${PATH} has lost its generated table.`);
  const table = markdownTable(["Agent", "Evidence", "Version"], agents.map(row));
  return [PATH, page.replace(GENERATED_TABLE, `${table}\n`)];
}
