// Words that the command line, the dashboard and the agent's brief share.

import type { Effect } from "./effects/effect.ts";
import type { Occurrence } from "./occurrences.ts";
import type { RoutineFile } from "./routine.generated.ts";
import type { Routine } from "./routines.ts";

export const ROUTINES_PATH = "/api/routines";

export const OCCURRENCE_STATES: Record<Occurrence["state"], string> = {
  queued: "queued",
  running: "running",
  parked: "parked",
  needs_person: "needs a person",
  done: "done",
  closed: "closed",
};

export function describeActivation({ active, latest }: Routine): string {
  return !active
    ? "not active"
    : active === latest
      ? "active"
      : "active, and a newer version is not activated yet";
}

export function describeSchedule({ schedule, timezone }: RoutineFile): string {
  return schedule ? `${schedule} (${timezone ?? "server's time"})` : "on demand";
}

/** Every setting, those left off included, so that a person sees all that they activate. */
export function policyRows(definition: RoutineFile): [name: string, value: string][] {
  const { agent, policy } = definition;
  const flag = (isSet?: boolean): string => (isSet ? "yes" : "no");
  const listed = (items: string[] = []): string => items.join(", ") || "none";
  const checks = policy.smoke_checks?.map(({ path, contains, source_path }) =>
    [path, source_path && `as ${source_path}`, contains && `with "${contains}"`].filter(Boolean).join(" "),
  );
  return [
    ["agent", agent],
    ["schedule", describeSchedule(definition)],
    ["mode", policy.mode ?? "observe"],
    ["repository", policy.repository],
    ["base_branch", policy.base_branch],
    ["allowed_paths", listed(policy.allowed_paths)],
    ["allow_request_review", flag(policy.allow_request_review)],
    ["allow_merge", flag(policy.allow_merge)],
    ["allow_deploy", flag(policy.allow_deploy)],
    ["render_service_id", policy.render_service_id ?? "none"],
    ["render_environment_id", policy.render_environment_id ?? "none"],
    ["site_origin", policy.site_origin ?? "none"],
    ["allowed_url_paths", listed(policy.allowed_url_paths)],
    ["smoke_checks", listed(checks)],
  ];
}

/** What is known of an effect, one fact to a line. */
export function effectFacts({ result, note, attribution, attempted_at }: Effect): string[] {
  const { branch, head_sha, change_review, pull_url, merge_sha, deployment_id, pages } = result;
  return [
    note,
    branch && `${branch} at ${head_sha?.slice(0, 12)}`,
    change_review && `change_review: ${change_review.verdict}`,
    ...(change_review?.files ?? []).flatMap(({ path, reasons }) =>
      reasons.map((reason) => `${path}: ${reason}`),
    ),
    pull_url,
    merge_sha &&
      `${merge_sha.slice(0, 12)}, expected_revision_verified: ${result.expected_revision_verified}`,
    deployment_id && `${deployment_id} is ${result.deployment_status ?? "created"}`,
    ...(pages ?? []).map(({ path, passed, faults }) => `${path}: ${passed ? "passed" : faults.join(" ")}`),
    pages && `smoke_verified: ${result.smoke_verified}`,
    attribution === "observed" &&
      attempted_at &&
      "The reply was lost. Finding the result does not prove who caused it.",
  ].filter((fact) => typeof fact === "string");
}

export function effectLines(effect: Effect): string[] {
  return [
    `${effect.kind} (step_key ${effect.step_key}): ${effect.state}`,
    ...effectFacts(effect).map((fact) => `  ${fact}`),
  ];
}
