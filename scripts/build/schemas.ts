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
    const base = `./${relativePosix(dirname(path), "lib/base")}`;
    const module = [
      "// @ts-nocheck",
      `import type { SchemaCheck } from "${base}/schema.ts";`,
      types,
      compileCheck(schema, base),
      `export const check${schema.title}: SchemaCheck<${schema.title}> = compiled;`,
      `export const schema = ${JSON.stringify(schema)};`,
    ];
    writeFileAtomic(path.replace(".schema.json", ".generated.ts"), module.join("\n"));
    writeFileAtomic(`dist/schemas/${basename(path, ".schema.json")}.json`, text);
  }
}

function compileCheck(schema: object, base: string): string {
  const ajv = new Ajv({
    code: { source: true, esm: true },
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    keywords: ["errorHint", "readBy", "isInternal"],
  });
  return (
    standalone
      .default(ajv, ajv.compile(schema))
      .replace(/export const validate = (\w+);export default \w+;/, "const compiled = $1;")
      .replace(/new RegExp\(("(?:[^"\\]|\\.)*"), "u"\)/g, (_, source) => compilePattern(JSON.parse(source)))
      .replace(
        /const (\w+) = require\("ajv\/dist\/runtime\/ucs2length"\)\.default;/,
        `import { codePoints as $1 } from "${base}/words.ts";`,
      )
      // ajv reaches for its helpers with `require` even in ES modules.
      .replace(
        /const (\w+) = require\("([^"]+)"\)\.default;/g,
        'import $1_ from "$2.js";const $1 = $1_.default ?? $1_;',
      )
  );
}

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

/** Unicode properties take milliseconds to compile, so ASCII text is tested against their ASCII members alone. */
function compilePattern(source: string): string {
  const members = (property: string): string =>
    ASCII.filter((character) => new RegExp(property, "u").test(character))
      .map((character) => `\\u{${character.charCodeAt(0).toString(16)}}`)
      .join("");
  const narrow = source.replace(/(?<!\\)\[[^\]]*\]/g, (set) => set.replace(/\\p\{\w+\}/g, members));
  const [full, ascii] = [source, narrow].map((text) => `new RegExp(${JSON.stringify(text)}, "u")`);
  if (narrow === source) return full as string;
  return `{ ascii: ${ascii}, test(text) { return (/^[ -~]*$/.test(text) ? this.ascii : (this.full ??= ${full})).test(text); } }`;
}
