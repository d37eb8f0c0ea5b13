import { join, posix } from "node:path";
import { agents } from "../../agents/registry.ts";
import { realPath } from "../../base/locations.ts";
import { packageRoot } from "../../base/package.ts";
import { isInside, relativePosix } from "../../base/paths.ts";
import { compareText, printable } from "../../base/words.ts";
import { describeIgnoredSkills, describeOmissions } from "../../bundle/omissions.ts";
import { originalPath } from "../../crew/extend/origin.ts";
import { crewsOf } from "../../crew/load.ts";
import { inFlowOrder } from "../../crew/wording.ts";
import { estimateTokens } from "../../skill/tokens.ts";
import { loadProject } from "../../validate/project.ts";
import type { Entry, FilePage, FlowPage, IndexPage, SearchSource, SkillPage } from "../model.ts";
import type { MarkdownPlugins } from "../options.ts";
import { IndexWriter } from "../search/index-writer.ts";
import { digest, OWN, ownFile, pageAddress, rootOf, type Site } from "./addresses.ts";
import { writeDownloads } from "./downloads.ts";
import { Figures } from "./figures.ts";
import { PublishedFiles } from "./files.ts";
import { Output } from "./output.ts";
import { createRenderer } from "./render.ts";
import { type Listed, selectSkills } from "./selection.ts";
import { describeSkill, entryOf } from "./skill-page.ts";

export interface CatalogueJob extends MarkdownPlugins {
  dir: string;
  title: string;
  site: Site;
  /** Where to write the files that the site serves, each page's data among them. */
  files: string;
}

interface Pages {
  IndexPage: IndexPage;
  SkillPage: SkillPage;
  FilePage: FilePage;
  FlowPage: FlowPage;
}

export interface Route {
  path: string;
  component: keyof Pages;
  /** The JSON file that the component gets as `page`, and a digest of it. */
  data: string;
  version: string;
}

export interface Catalogue {
  routes: Route[];
  search: SearchSource;
  warnings: string[];
  /** Folders outside the given one that the pages depend on. */
  alsoWatch: string[];
}

/** Turns a folder of skills into page data and static files. */
export async function writeCatalogue(job: CatalogueJob): Promise<Catalogue> {
  const { dir, title, site } = job;
  const render = createRenderer(job);
  const collection = loadProject(dir);
  const crews = crewsOf(collection);
  const { listed, leftOut } = selectSkills(collection, dir);
  const output = new Output(job.files);
  const routes: Route[] = [];
  const add = <Name extends keyof Pages>(component: Name, path: string, page: Pages[Name]): void => {
    const text = JSON.stringify(page);
    const data = output.write(ownFile(site, "pages", `${digest(path)}.json`), text);
    routes.push({ path, component, data, version: digest(text) });
  };

  const hrefs = new Map(listed.map(({ skill, id }) => [skill, pageAddress(site, id)]));
  const figures = new Figures(hrefs, crews);
  const catalogue = { label: title, href: pageAddress(site) };
  const flow = await figures.whole();
  const flowHref = flow.crews.length + flow.clusters.length > 0 ? pageAddress(site, OWN, "flow") : undefined;
  if (flowHref) add("FlowPage", flowHref, { catalogue, ...flow });

  const onlyCrew = crews.length === 1 ? crews[0] : undefined;
  const description = onlyCrew?.crew?.description;
  const source = {
    path: posix.join(site.baseUrl, rootOf(site)).replace(/\/$/, ""),
    isBundledCrew: onlyCrew?.root === realPath(packageRoot),
  };
  const offers = writeDownloads(listed, { title, description }, site, output);
  const files = new PublishedFiles(listed, site, collection.disk, output);
  const search = new IndexWriter();
  const sharedNames = duplicateNames(listed);
  const entries: Entry[] = [];

  for (const each of inReadingOrder(listed, figures)) {
    const { skill } = each;
    const crew = figures.crewOf(skill);
    const entry = entryOf(
      each,
      hrefs.get(skill) as string,
      crew,
      sharedNames.has(skill.name) ? relativePosix(dir, originalPath(collection, skill.dir)) : undefined,
    );
    const { name, download } = offers.get(each) ?? {};
    const figure = await figures.around(skill);
    const install = name ? { ...source, name } : undefined;
    const page = { entry, catalogue, figure, flowHref, install, download };
    const body = await render(skill.document.body, skill.file.path, files.resolver(skill.file.path, each));
    add("SkillPage", entry.href, { ...page, body, ...describeSkill(each, crew, files) });
    entries.push(entry);
    const hit = {
      title: skill.name,
      href: entry.href,
      where: entry.place ?? title,
      summary: skill.description,
    };
    search.add(hit, skill.document.body);
  }
  for (const { path, label, href, listed: owner, isOwn } of files.references) {
    const { file, bodyStart, body } = collection.disk.markdown(path);
    const rendered = await render(body, path, files.resolver(path, owner));
    const parent = { label: owner.skill.name, href: hrefs.get(owner.skill) };
    add("FilePage", href, {
      title: label,
      trail: isOwn ? [catalogue, parent] : [catalogue],
      frontmatter: file.text.slice(file.start, bodyStart).trim(),
      body: rendered,
      tokens: estimateTokens(body),
    });
    const summary = rendered.headings[0]?.text ?? "";
    search.add({ title: label, href, where: isOwn ? parent.label : title, summary }, body);
  }
  const agentNames = agents.map(({ id, name }) => ({ id, name }));
  add("IndexPage", catalogue.href, {
    title,
    description,
    entries,
    agents: agentNames,
    source,
    flowHref,
    leftOut,
  });

  const searchSource = search.write(ownFile(site, "search"), site.baseUrl, output);
  output.sweep();
  const warnings = [
    ...leftOut.map(({ path, reason }) => `Left out ${path}. ${reason}`),
    ...describeIgnoredSkills(collection, (path) => relativePosix(dir, path)),
    ...listed.flatMap(({ skill, bundle }) =>
      describeOmissions(bundle).map((clause) => `${skill.name}: ${clause}.`),
    ),
    ...listed.flatMap(({ skill, bundle: { fault } }) =>
      fault ? `${skill.name} has no download. ${fault.message}` : [],
    ),
    ...crews.flatMap(({ crew, root }) =>
      crew
        ? []
        : `The contracts in ${originalPath(collection, root)} have errors, so its flow is not drawn. Run \`crewloop validate\` there.`,
    ),
  ];
  const alsoWatch = crews
    .map(({ root }) => originalPath(collection, join(root, "references")))
    .filter((path) => !isInside(dir, path));
  return { routes, search: searchSource, warnings: warnings.map(printable), alsoWatch };
}

/** Roles in the order in which work meets them, then the other skills by name. */
function inReadingOrder(listed: readonly Listed[], figures: Figures): Listed[] {
  const crews = new Set(listed.flatMap(({ skill }) => figures.crewOf(skill) ?? []));
  const ranks = new Map([...crews].flatMap(inFlowOrder).map((role, rank) => [role, rank]));
  const rankOf = ({ skill }: Listed): number => {
    const role = figures.crewOf(skill)?.roles[skill.name];
    return (role && ranks.get(role)) ?? ranks.size;
  };
  return listed.toSorted((a, b) => rankOf(a) - rankOf(b) || compareText(a.id, b.id));
}

function duplicateNames(listed: readonly Listed[]): Set<string> {
  const names = listed.map(({ skill }) => skill.name).sort();
  return new Set(names.filter((name, index) => name === names[index + 1]));
}
