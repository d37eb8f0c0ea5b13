import Slugger from "github-slugger";
import type { Root } from "hast";
import type { Root as Tree } from "mdast";
import remarkRehype from "remark-rehype";
import type { PluggableList } from "unified";
import { CrewLoopError } from "../../base/errors.ts";
import { markdown } from "../../skill/markdown.ts";
import type { Rendered } from "../model.ts";
import type { MarkdownPlugins } from "../options.ts";
import { handlers, keepUnusedDefinitions, type Page } from "./handlers.ts";
import { type Resolver, rewriteLinks } from "./links.ts";
import { toSafeHtml } from "./sanitize.ts";

/** Other people's Markdown as HTML in which nothing runs and no text is lost. */
export type Renderer = (text: string, path: string, resolve: Resolver) => Promise<Rendered>;

export function createRenderer({ remarkPlugins = [], rehypePlugins = [] }: MarkdownPlugins = {}): Renderer {
  const hasPlugins = remarkPlugins.length + rehypePlugins.length > 0;
  const processor = markdown()
    .use(() => (tree: Tree, file) => keepUnusedDefinitions(tree, String(file.value)))
    .use(remarkPlugins as PluggableList)
    .use(remarkRehype, { handlers })
    .use(() => (tree: Root, file) => rewriteLinks(tree, (file.data.crewloop as Page).resolve))
    .use(rehypePlugins as PluggableList);

  return async (text, path, resolve) => {
    const body = text.replace(/\r\n?/g, "\n");
    const page: Page = { body, resolve, hasPlugins, slugger: new Slugger(), headings: [] };
    const file = { path, value: body, data: { crewloop: page } };
    try {
      const tree = await processor.run(processor.parse(file), file);
      return { html: toSafeHtml(tree as Root), headings: page.headings };
    } catch (cause) {
      if (!hasPlugins) throw cause;
      const help = "Check the `remarkPlugins` and `rehypePlugins` of crewloop/docusaurus.";
      throw new CrewLoopError(`Cannot render ${path}: ${cause}`, help, { cause });
    }
  };
}
