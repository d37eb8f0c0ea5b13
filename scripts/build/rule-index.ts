import { writeFileAtomic } from "../../lib/base/write-file.ts";
import { sourceFiles } from "./sources.ts";

const FOLDER = "lib/validate/rules";

/** Lists the rules' folder, so that adding a rule means adding one file. */
export function writeRuleIndex(): void {
  const files = sourceFiles(FOLDER, /\.ts$/).map((path) => path.replace(FOLDER, "."));
  const lines = [
    'import type { Rule } from "../rule.ts";',
    ...files.map((path, index) => `import { rule as rule${index} } from "${path}";`),
    `export type RuleId = ${files.map((path) => `"${path.slice(2, -3)}"`).join(" | ")};`,
    `export const rules: readonly Rule[] = [${files.map((_, index) => `rule${index}`).join(", ")}];`,
  ];
  writeFileAtomic(`${FOLDER}/index.generated.ts`, `${lines.join("\n")}\n`);
}
