import Slugger from "github-slugger";
import { toString as textOf } from "mdast-util-to-string";
import { Disk } from "../../skill/disk.ts";
import { markdown } from "../../skill/markdown.ts";
import { headingText } from "../../skill/outline.ts";
import type { SearchSource } from "../model.ts";
import { IndexWriter } from "../search/index-writer.ts";
import { ownFile, type Site } from "./addresses.ts";
import { Output } from "./output.ts";

/** A page of the site's docs plugin. */
export interface ManualPage {
  title: string;
  href: string;
  path: string;
}

/** Only headings and paragraphs are wanted, and an example in a code block may be past the parser's limits. */
function withBlankCode(body: string): string {
  return body.replace(/^(`{3,})[\s\S]*?^\1/gm, (block) => "\n".repeat(block.length));
}

/** Indexes the site's docs, section by section. */
export function writeManualSearch(job: { pages: ManualPage[]; site: Site; files: string }): SearchSource {
  const disk = new Disk();
  const search = new IndexWriter();
  for (const { title, href, path } of job.pages) {
    const { body } = disk.markdown(path);
    const slugger = new Slugger();
    let section = { title, href, where: "Docs", summary: "" };
    let start = 0;
    for (const node of markdown.parse(withBlankCode(body)).children) {
      if (node.type === "paragraph") section.summary ||= textOf(node);
      if (node.type !== "heading" || node.depth === 1) continue;
      const end = node.position?.start.offset ?? start;
      search.add(section, body.slice(start, end));
      const [, text = "", custom] = /^(.*?)(?:\{#([\w-]+)\})?$/s.exec(headingText(node)) ?? [];
      section = { title: text, href: `${href}#${custom ?? slugger.slug(text)}`, where: title, summary: "" };
      start = end;
    }
    search.add(section, body.slice(start));
  }
  const output = new Output(job.files);
  const source = search.write(ownFile(job.site, "search-docs"), job.site.baseUrl, output);
  output.sweep();
  return source;
}
