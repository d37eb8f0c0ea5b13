import picomatch from "picomatch";
import { sha256 } from "../../base/digest.ts";
import { CrewLoopError } from "../../base/errors.ts";
import { code, compareText } from "../../base/words.ts";
import { isLoopback } from "../workspace/settings.ts";
import type { RoutineFile } from "./routine.generated.ts";

export type Policy = RoutineFile["policy"];
export type Action =
  "upload" | "draft_pr" | "request_review" | "merge_pr" | "deploy" | "observe_deployment" | "smoke";

const PROPOSING = ["propose", "operate"];

/** The modes and the setting that each action needs. No entry implies another. */
const NEEDS: Record<Action, { modes: string[]; setting?: keyof Policy }> = {
  upload: { modes: PROPOSING },
  draft_pr: { modes: PROPOSING },
  request_review: { modes: PROPOSING, setting: "allow_request_review" },
  merge_pr: { modes: ["operate"], setting: "allow_merge" },
  deploy: { modes: ["operate"], setting: "allow_deploy" },
  observe_deployment: { modes: PROPOSING, setting: "render_service_id" },
  smoke: { modes: PROPOSING, setting: "site_origin" },
};

/** Why the policy forbids an action, if it does. */
export function whyForbidden(policy: Policy, action: Action): string | undefined {
  const { modes, setting } = NEEDS[action];
  const mode = policy.mode ?? "observe";
  if (!modes.includes(mode))
    return `The policy's mode is ${code(mode)}, which does not allow ${code(action)}.`;
  if (setting && !policy[setting]) return `The policy does not set ${code(setting)}.`;
  return undefined;
}

export function allowedActions(policy: Policy): Action[] {
  return (Object.keys(NEEDS) as Action[]).filter((action) => !whyForbidden(policy, action));
}

/** A wildcard matches no dot file, so `**` does not reach `.github/workflows`. */
export function allowsPath({ allowed_paths = [] }: Policy, path: string): boolean {
  return picomatch(allowed_paths, { windows: false })(path);
}

/** Whether an address is on the site, at a path that the policy lists. */
export function allowsUrl({ site_origin, allowed_url_paths = [] }: Policy, url: URL): boolean {
  // A server may decode a slash and then follow `..` out of the path.
  if (url.origin !== site_origin || url.username || url.password || /%2f|%5c/i.test(url.pathname))
    return false;
  // Encoded as the address is, and behind a prefix, so that `/**` matches `/`.
  const globs = allowed_url_paths.map((glob) => `site${glob.replace(/[^!-~]+/gu, encodeURI)}`);
  return picomatch(globs, { dot: true, windows: false })(`site${url.pathname}`);
}

/** Whether traffic to this address is encrypted or stays on this machine. */
export function isPrivateTransport(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}

/** Refuses what the schema cannot: settings that contradict each other. */
export function assertValidPolicy(policy: Policy): void {
  const { site_origin, smoke_checks = [] } = policy;
  const site = URL.parse(site_origin ?? "");
  if (site_origin !== undefined && !(site?.origin === site_origin && isPrivateTransport(site)))
    throw new CrewLoopError(
      `${code(site_origin)} cannot be the \`site_origin\`.`,
      "Write `https://` and the host in lower case, with no path or final slash.",
    );
  if (policy.allow_deploy && !policy.render_service_id)
    throw new CrewLoopError("`allow_deploy` names no service.", "Add `render_service_id`.");
  for (const { path } of smoke_checks) {
    const url = URL.parse(path, site_origin);
    if (!url || !allowsUrl(policy, url))
      throw new CrewLoopError(
        `The smoke check of ${code(path)} is outside the policy.`,
        "Set `site_origin`, and list the path in `allowed_url_paths`.",
      );
  }
}

/** Names a value by its content, whatever the order of its keys. */
export function digestOf(value: unknown): string {
  const text = JSON.stringify(value, (_, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b)))
      : part,
  );
  return sha256(text);
}
