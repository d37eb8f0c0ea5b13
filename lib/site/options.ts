import { CrewLoopError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { list } from "../base/words.ts";

type Attacher = (...options: never[]) => unknown;

/** A unified plugin, a `[plugin, options]` pair or a preset. Spelled out here, so that the types need no unified. */
export type MarkdownPlugin = Attacher | readonly [Attacher, ...unknown[]] | { plugins?: unknown[] };

export interface MarkdownPlugins {
  /** Run on each page's Markdown tree. */
  remarkPlugins?: readonly MarkdownPlugin[];
  /** Run on each page's HTML tree, before it is sanitised. */
  rehypePlugins?: readonly MarkdownPlugin[];
}

export interface PluginOptions extends MarkdownPlugins {
  /** The folder of skills, from the site's folder. Defaults to `skills`. */
  path?: string;
  /** Where the catalogue is served, below the site's base path. Defaults to `skills`. */
  routeBasePath?: string;
  /** The heading of the index. Defaults to "Skills". */
  title?: string;
  /** Also serve the index as the site's home page. */
  homePage?: boolean;
  /** Tells apart several catalogues in one site. */
  id?: string;
}

export const DEFAULTS: Required<PluginOptions> = {
  path: "skills",
  routeBasePath: "skills",
  title: "Skills",
  homePage: false,
  id: "default",
  remarkPlugins: [],
  rehypePlugins: [],
};

export function withDefaults(options: PluginOptions = {}): Required<PluginOptions> {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const known = Object.keys(DEFAULTS);
  for (const [key, value] of given) {
    if (!known.includes(key)) {
      const help = `${didYouMean(key, known)}The options are ${list(known)}.`;
      throw new CrewLoopError(`crewloop/docusaurus has no option \`${key}\`.`, help);
    }
    const expected = typeof DEFAULTS[key as keyof PluginOptions];
    if (expected === "object") checkPlugins(key, value);
    else if (typeof value !== expected) {
      const message = `The option \`${key}\` of crewloop/docusaurus is ${JSON.stringify(value)}.`;
      throw new CrewLoopError(message, `Give a ${expected}.`);
    }
  }
  return { ...DEFAULTS, ...Object.fromEntries(given) };
}

function checkPlugins(key: string, value: unknown): void {
  const isPlugin = (entry: unknown): boolean =>
    typeof [entry].flat()[0] === "function" || Array.isArray((entry as { plugins?: unknown })?.plugins);
  const wrong = Array.isArray(value) ? value.findIndex((entry) => !isPlugin(entry)) : undefined;
  if (wrong === -1) return;
  const fault = wrong === undefined ? `\`${key}\` is not a list` : `\`${key}[${wrong}]\` is not a plugin`;
  throw new CrewLoopError(
    `In the options of crewloop/docusaurus, ${fault}.`,
    "Give a list of functions or `[function, options]` pairs. Import each plugin, and pass its default export.",
  );
}
