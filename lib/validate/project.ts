import { resolve } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { isInside } from "../base/paths.ts";
import { extensionsOf, loadWithBases } from "../crew/extend/collection.ts";
import type { Collection } from "../skill/collection.ts";
import { CONFIG_FILES, findUp, loadConfig, NO_CONFIG } from "./config.ts";
import { runRules } from "./engine.ts";
import { toSettings } from "./settings.ts";

const SHOWN_FINDINGS = 5;

/**
 * The skills in a folder, less those that its config file ignores, so that every command sees what `validate` sees.
 * A crew that extends another is combined with it. `refresh` downloads a base in git again.
 */
export function loadProject(dir: string, { refresh = false }: { refresh?: boolean } = {}): Collection {
  const config = findUp(resolve(dir), CONFIG_FILES);
  const collection = loadWithBases(dir, {
    exclude: config ? loadConfig(config).excludes : undefined,
    refresh,
  });
  return extensionsOf(collection).every(({ combined }) => combined) ? collection : requireProved(collection);
}

/** Throws if a combined crew fails a proof, as after an upgrade of its base. No config file overrules this. */
export function requireProved(collection: Collection): Collection {
  const extensions = extensionsOf(collection);
  if (extensions.length === 0) return collection;
  const settings = toSettings({}, NO_CONFIG);
  const rules = settings.rules.filter(({ id }) => id.startsWith("flow/"));
  const errors = runRules(collection, { ...settings, rules })
    .filter(
      ({ finding, file }) =>
        finding.severity === "error" && extensions.some(({ root }) => isInside(root, file.path)),
    )
    .map(({ finding }) => finding)
    // A run that skips a step matters most.
    .sort((a, b) => Number(Boolean(b.steps)) - Number(Boolean(a.steps)));
  if (errors.length === 0) return collection;
  const lines = errors
    .slice(0, SHOWN_FINDINGS)
    .flatMap(({ file, line, message, steps = [], help }) => [
      `  ${file}:${line}: ${message}`,
      ...steps.map((step, index) => `    ${index + 1}. ${step}`),
      `    ${help}`,
    ]);
  throw new CrewLoopError(
    ["The crew does not work with the base that it extends.", ...lines].join("\n"),
    "Nothing was changed. Fix the crew, or go back to the earlier base. `crewloop validate` lists every finding.",
  );
}
