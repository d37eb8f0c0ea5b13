import { createRequire } from "node:module";
import { resolve } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import type { RulePlugin } from "../validate/custom-rules.ts";

/** Runs the module that `--plugin` names. Its default export counts, or else each rule that it exports by name. */
export function loadPlugin(path: string): RulePlugin[] {
  const exported = Object(requireModule(path));
  const isModule = exported[Symbol.toStringTag] === "Module" || exported.__esModule;
  if (!isModule) return [exported].flat();
  const named = Object.values(exported).flat() as RulePlugin[];
  const plugins = exported.default
    ? [exported.default].flat()
    : named.filter((value) => "id" in Object(value));
  if (plugins.length > 0) return plugins;
  throw new CrewLoopError(`The plugin ${path} exports no rule.`, "Write `export default [rule]`.");
}

function requireModule(path: string): unknown {
  const require = createRequire(import.meta.filename);
  let file: string | undefined;
  try {
    file = require.resolve(resolve(path));
    return require(file);
  } catch (cause) {
    if (!file)
      throw new CrewLoopError(`The plugin ${path} does not exist.`, "Give the path of a JavaScript file.");
    if (/Cannot find (?:package|module) 'crewloop'/.test(String(cause))) {
      throw new CrewLoopError(
        `The plugin ${path} imports \`crewloop\`, which is not installed in its project.`,
        "A global install cannot be imported. Add CrewLoop to the project, or export the rule as a plain object without `defineRule`.",
        { cause },
      );
    }
    const isAsync = Object(cause).code === "ERR_REQUIRE_ASYNC_MODULE";
    throw new CrewLoopError(
      `Cannot load the plugin ${path}: ${isAsync ? "it uses top-level await." : String(cause).split("\n")[0]}`,
      isAsync ? "Use `import` statements instead." : `Run \`node ${path}\` to see the whole error.`,
      { cause },
    );
  }
}
