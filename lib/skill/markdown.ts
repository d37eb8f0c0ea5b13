import type { Root } from "mdast";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import { type Processor, unified } from "unified";
import { fastParser } from "./fast-parser.ts";
import { limitedParser } from "./limited-parser.ts";

/** The one Markdown processor. Call it for a copy to which more plugins can be added. Frontmatter must already be cut off. */
export const markdown: Processor<Root, undefined, Root | undefined> = unified()
  .use(remarkParse)
  .use(remarkGfm)
  .use(fastParser)
  .use(limitedParser);
