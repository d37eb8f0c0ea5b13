import { type Connection, causeOf, everyPage, fetchOnce, ProviderError } from "./connection.ts";

export interface Service {
  autoDeploy: "yes" | "no";
  suspended: "suspended" | "not_suspended";
  repo?: string;
  branch?: string;
  environmentId?: string;
}

export interface Deployment {
  id: string;
  commit?: { id?: string };
  status?: string;
}

/** The statuses from which a deployment never becomes live. */
export const DEAD_STATUSES: readonly string[] = [
  "build_failed",
  "update_failed",
  "pre_deploy_failed",
  "canceled",
  "deactivated",
];

const PAGE_SIZE = 100;

/** One Render service. There is no call here that changes a setting or rolls back. */
export class Render {
  readonly #connection: Connection;
  readonly #id: string;

  constructor(connection: Connection, serviceId: string) {
    this.#connection = connection;
    this.#id = serviceId;
  }

  service(): Promise<Service> {
    return this.#request("");
  }

  deployment(id: string): Promise<Deployment> {
    return this.#request(`/deploys/${encodeURIComponent(id)}`);
  }

  /** The API cannot filter by commit, so `since` keeps a long history from being read. */
  async deploymentsOf(commit: string, since: Date): Promise<Deployment[]> {
    const entries = await everyPage<{ deploy: Deployment; cursor: string }>(PAGE_SIZE, (_, last) => {
      const query = {
        limit: String(PAGE_SIZE),
        createdAfter: since.toISOString(),
        ...(last && { cursor: last.cursor }),
      };
      return this.#request(`/deploys?${new URLSearchParams(query)}`);
    });
    return entries.map(({ deploy }) => deploy).filter((deploy) => deploy.commit?.id === commit);
  }

  /** Gives the deployment's id, unless Render only queued it. */
  async deploy(commitId: string): Promise<string | undefined> {
    return (await this.#request<Deployment | undefined>("/deploys", { commitId }))?.id;
  }

  async #request<Data>(path: string, body?: object): Promise<Data> {
    const { url, token } = this.#connection;
    const lost = (error: unknown): never => {
      throw new ProviderError(`Render: ${causeOf(error)}`, this.#connection);
    };
    const response = await fetchOnce(`${url}/services/${this.#id}${path}`, {
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json",
        "content-type": "application/json",
      },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    }).catch(lost);
    const { ok, status, headers } = response;
    if (ok && status !== 202) return response.json().catch(lost) as Promise<Data>;
    const text = await response.text().catch(lost);
    if (ok) return undefined as Data;
    throw new ProviderError(
      `Render answered ${status}: ${text}`,
      this.#connection,
      status,
      Object.fromEntries(headers),
    );
  }
}
