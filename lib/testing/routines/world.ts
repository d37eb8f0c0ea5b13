import type { FileTree } from "../../base/file-tree.ts";
import type { Policy } from "../../team/routines/policy.ts";
import { GitHubStandIn, REPOSITORY } from "./github.ts";
import { type Answer, type Call, type Loopback, type Responder, serve } from "./loopback.ts";
import { Remote } from "./remote.ts";
import { RenderStandIn, SERVICE } from "./render.ts";

export const GITHUB_TOKEN = "the-servers-github-token";
export const RENDER_TOKEN = "the-servers-render-token";
export const GIT_LOGIN: string = btoa(`x-access-token:${GITHUB_TOKEN}`);

export const pageTitled = (title: string): string =>
  `<!doctype html>\n<html>\n<head>\n  <title>${title}</title>\n</head>\n<body><a href="/about">About</a></body>\n</html>\n`;

const FILES: FileTree = {
  "site/index.html": pageTitled("Old"),
  "site/about.html": pageTitled("About"),
  "README.md": "A site.\n",
};

export const WRITES = ["upload", "draft_pr", "request_review", "merge_pr", "deploy"] as const;
export type WriteKind = (typeof WRITES)[number];

function writeKindOf({ method, url: { pathname }, body }: Call): WriteKind | undefined {
  if (method === "GET" || pathname.endsWith("/git-upload-pack")) return undefined;
  if (pathname === "/graphql") return body.includes("mutation") ? "request_review" : undefined;
  const kinds: Record<string, WriteKind> = {
    "git-receive-pack": "upload",
    pulls: "draft_pr",
    merge: "merge_pr",
    deploys: "deploy",
  };
  return kinds[pathname.split("/").at(-1) ?? ""];
}

/** Everything outside CrewLoop, on loopback: a git remote, the two APIs, and the site that Render publishes. */
export class World {
  readonly remote: Remote;
  readonly github: GitHubStandIn;
  readonly render = new RenderStandIn("");
  /** Every write that arrived, whether or not it was carried out. */
  readonly writes: WriteKind[] = [];
  /** Stands between CrewLoop and the providers. `carryOut` gives the provider's own answer. */
  intercept: (write: WriteKind | undefined, carryOut: () => Answer, call: Call) => ReturnType<Responder> = (
    _,
    carryOut,
  ) => carryOut();
  /** Answers in place of the site. */
  siteOverride: Responder | undefined;
  servers!: Record<"github" | "render" | "site", Loopback>;

  static async start(root: string): Promise<World> {
    const world = new World(root);
    const { remote, github, render } = world;
    const isGit = ({ url }: Call): boolean => url.pathname.startsWith(`/${REPOSITORY}.git/`);
    world.servers = {
      github: await world.#provider(
        (call) => (isGit(call) ? `Basic ${GIT_LOGIN}` : `token ${GITHUB_TOKEN}`),
        (call) => (isGit(call) ? remote : github).respond(call),
      ),
      render: await world.#provider(
        () => `Bearer ${RENDER_TOKEN}`,
        (call) => render.respond(call),
      ),
      site: await serve((call) => (world.siteOverride ? world.siteOverride(call) : world.#page(call))),
    };
    render.service.repo = `${world.servers.github.url}/${REPOSITORY}`;
    return world;
  }

  private constructor(root: string) {
    this.remote = new Remote(root, FILES);
    this.github = new GitHubStandIn(this.remote);
  }

  get env(): Record<string, string> {
    return {
      CREWLOOP_GITHUB_URL: this.servers.github.url,
      CREWLOOP_GITHUB_API_URL: this.servers.github.url,
      CREWLOOP_RENDER_API_URL: `${this.servers.render.url}/v1`,
      CREWLOOP_GITHUB_TOKEN: GITHUB_TOKEN,
      CREWLOOP_RENDER_TOKEN: RENDER_TOKEN,
      CREWLOOP_ROUTINE_POLL_MS: "30",
    };
  }

  /** A policy that allows every step. */
  get policy(): Policy {
    return {
      mode: "operate",
      repository: REPOSITORY,
      base_branch: "main",
      allowed_paths: ["site/**"],
      allow_request_review: true,
      allow_merge: true,
      allow_deploy: true,
      render_service_id: SERVICE,
      render_environment_id: "evm-live",
      site_origin: this.servers.site.url,
      allowed_url_paths: ["/**"],
      smoke_checks: [
        { path: "/", source_path: "site/index.html" },
        { path: "/about", contains: "About" },
      ],
    };
  }

  /** Traffic that the providers' descriptions do not allow. */
  get faults(): string[] {
    return Object.values(this.servers).flatMap(({ faults }) => faults);
  }

  close(): void {
    for (const server of Object.values(this.servers)) server.close();
  }

  #provider(loginFor: (call: Call) => string, respond: (call: Call) => Answer): Promise<Loopback> {
    return serve((call) => {
      if (call.headers.authorization !== loginFor(call))
        throw new Error(`A wrong login for ${call.url.pathname}`);
      const write = writeKindOf(call);
      if (write) this.writes.push(write);
      return this.intercept(write, () => respond(call), call);
    });
  }

  #page({ url, headers }: Call): Answer {
    if (headers.authorization) throw new Error("The site was sent a credential.");
    const live = this.render.deploys.find(({ status }) => status === "live");
    const file = `site${url.pathname === "/" ? "/index" : url.pathname}.html`;
    return live ? [200, this.remote.git("show", `${live.commit.id}:${file}`)] : [503];
  }
}
