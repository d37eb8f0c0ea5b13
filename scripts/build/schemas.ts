import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { compile } from "json-schema-to-typescript";
import { relativePosix } from "../../lib/base/paths.ts";
import { writeFileAtomic } from "../../lib/base/write-file.ts";
import { sourceFiles } from "./sources.ts";

/**
 * Each `name.schema.json` becomes `name.generated.ts`, with its types and a `check<Title>` function,
 * and is published as `crewloop/schemas/name.json`. Compiling here keeps ajv out of every run.
 */
export async function compileSchemas(): Promise<void> {
  for (const path of sourceFiles("lib", /\.schema\.json$/)) {
    const text = readFileSync(path, "utf8");
    const schema = JSON.parse(text);
    const types = await compile(JSON.parse(text), schema.title, {
      bannerComment: "",
      format: false,
      ignoreMinAndMaxItems: true,
    });
    const name = basename(path, ".schema.json");
    const base = `./${relativePosix(dirname(path), "lib/base")}`;
    const module = [
      "// @ts-nocheck",
      `import type { SchemaCheck } from "${base}/schema.ts";`,
      `import compiled from "./${name}.generated.cjs";`,
      types,
      `export const check${schema.title}: SchemaCheck<${schema.title}> = compiled;`,
      `export const schema = ${JSON.stringify(schema)};`,
    ];
    writeFileAtomic(path.replace(".schema.json", ".generated.ts"), module.join("\n"));
    writeFileAtomic(path.replace(".schema.json", ".generated.cjs"), compileCheck(schema));
    writeFileAtomic(`dist/schemas/${name}.json`, text);
  }
}

function compileCheck(schema: object): string {
  const ajv = new Ajv({
    code: { source: true },
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    keywords: ["errorHint", "readBy", "isInternal"],
  });
  return standalone.default(ajv, ajv.compile(schema));
}
