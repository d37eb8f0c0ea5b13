import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const LIB = import.meta.dirname;

/** The rows of the table in the architecture page, from the top. Each is a list of entries of lib/. */
const LAYERS = Array.from(
  readFileSync(join(LIB, "../docs/architecture.md"), "utf8").matchAll(/^\| \d+ \| (.+?) \|/gm),
  ([, cell]) => Array.from(cell.matchAll(/`([\w.]+)\/?`/g), ([, name]) => name),
);

const entryOf = (path) => path.split(sep)[0];
const layerOf = (path) => LAYERS.findIndex((row) => row.includes(entryOf(path)));
const isTest = (path) => /\.test\.tsx?$/.test(path) || entryOf(path) === "testing";
const sources = readdirSync(LIB, { recursive: true }).filter((path) => /\.tsx?$/.test(path) && !isTest(path));

function importsOf(path) {
  const found = readFileSync(join(LIB, path), "utf8").matchAll(/(?:from|import)[ (]"(\.[^"]+)"/g);
  return Array.from(found, ([, specifier]) => relative(LIB, join(LIB, dirname(path), specifier)));
}

test("the table lists exactly what is in lib/", () => {
  expect(LAYERS.flat().filter((name) => !existsSync(join(LIB, name)))).toEqual([]);
  expect(sources.filter((path) => layerOf(path) < 0)).toEqual([]);
});

test("a folder imports only from the rows below its own", () => {
  const imports = sources.flatMap((path) => importsOf(path).map((target) => [path, target]));
  const crossings = imports.filter(
    ([path, target]) => entryOf(path) !== entryOf(target) && target !== join("..", "package.json"),
  );
  expect(crossings.length).toBeGreaterThan(500);
  expect(crossings.filter(([path, target]) => layerOf(target) <= layerOf(path))).toEqual([]);
});
