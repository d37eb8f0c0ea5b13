import type { Json } from "./description.ts";
import type { Answer, Call } from "./loopback.ts";

export const SERVICE = "srv-site";

/** Stands in for the four Render operations that routines use, and throws on anything else. */
export class RenderStandIn {
  service: Json;
  /** Newest first. */
  deploys: Json[] = [];
  /** The statuses that a new deployment goes through, one for each time that it is read. */
  course: string[] = ["build_in_progress", "live"];
  /** Answer a new deployment with 202 and no body. */
  onlyQueues = false;

  constructor(repo: string) {
    this.service = {
      id: SERVICE,
      repo,
      branch: "main",
      environmentId: "evm-live",
      autoDeploy: "no",
      suspended: "not_suspended",
    };
  }

  add(commit: string, status: string = "created"): Json {
    const deploy = {
      id: `dep-${this.deploys.length + 1}`,
      commit: { id: commit },
      status,
      createdAt: new Date().toISOString(),
    };
    this.deploys.unshift(deploy);
    return deploy;
  }

  respond({ method, url, body }: Call): Answer {
    const [, route, id] =
      new RegExp(`^/v1/services/${SERVICE}(/deploys|)(?:/(.+))?$`).exec(url.pathname) ?? [];
    if (method === "GET" && route === "") return [200, this.service];
    if (method === "GET" && id) {
      const deploy = this.deploys.find((one) => one.id === id);
      if (!deploy) return [404, { message: "not found" }];
      if (["created", ...this.course.slice(0, -1)].includes(deploy.status))
        deploy.status = this.course[this.course.indexOf(deploy.status) + 1];
      return [200, deploy];
    }
    if (method === "GET" && route) {
      const { limit = "20", cursor, createdAfter = "", ...others } = Object.fromEntries(url.searchParams);
      if (Number(limit) > 100 || Object.keys(others).length > 0) throw new Error(`Unexpected ${url.search}`);
      const entries = this.deploys
        .filter(({ createdAt }) => createdAt > createdAfter)
        .map((deploy) => ({ deploy, cursor: `after-${deploy.id}` }));
      return [
        200,
        entries.slice(entries.findIndex((entry) => entry.cursor === cursor) + 1).slice(0, Number(limit)),
      ];
    }
    if (method !== "POST" || !route || id) throw new Error(`Unexpected ${method} ${url.pathname}`);
    const { commitId, ...others } = JSON.parse(String(body));
    if (!commitId || Object.keys(others).length > 0) throw new Error(`Unexpected ${body}`);
    const deploy = this.add(commitId);
    return this.onlyQueues ? [202] : [201, deploy];
  }
}
