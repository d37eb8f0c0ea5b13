// From the merge commit to a live site that has been checked.

import { count } from "../../../base/words.ts";
import { ROUTINE_LIMITS } from "../limits.ts";
import { whyForbidden } from "../policy.ts";
import { DEAD_STATUSES, type Deployment, type Service } from "../providers/render.ts";
import { smokeFailures } from "../review/smoke.ts";
import {
  type EffectContext,
  type EffectStatus,
  type Handler,
  refuse,
  wait,
  waitForPeople,
} from "./context.ts";
import type { PageReport } from "./effect.ts";
import { mergedRevision } from "./merge.ts";

/** Allows for our clock being ahead of Render's. */
const CLOCK_SLACK_MS = 24 * 60 * 60_000;

export const observeDeployment: Handler = {
  async plan(step) {
    await policyService(step);
    return (await awaitMerge(step)) ?? follow(step, "waiting");
  },
};

export const deploy: Handler = {
  async plan(step) {
    const delay = await awaitMerge(step);
    if (delay) return delay;
    const { merge_sha = "", expected_revision_verified } = step.effect.result;
    const { render, github, policy } = step;
    if (!expected_revision_verified)
      refuse("The merge commit is not the uploaded files on the prepared base.");
    const { autoDeploy, suspended } = await policyService(step);
    const observe = "Call crew_routine_observe_deployment instead.";
    if (autoDeploy !== "no")
      refuse("The service has auto-deploy on, and no setting is ever changed.", observe);
    if (suspended !== "not_suspended") refuse("The service is suspended.");
    if ((await deploymentsOfMerge(step)).length > 0)
      refuse("The merge commit already has a deployment.", observe);
    if ((await github.branchHead(policy.base_branch)) !== merge_sha)
      refuse("The base branch has moved since the merge.");
    return async () => ({ deployment_id: await render.deploy(merge_sha) });
  },
  readBack: (step) => follow(step, "absent"),
};

/** Records the merge commit, or says why there is none yet. */
async function awaitMerge(step: EffectContext): Promise<EffectStatus | undefined> {
  if (step.effect.result.merge_sha) return undefined;
  const pull = await step.github.pull(step.pullNumber);
  const revision = await mergedRevision(step, pull);
  if (revision) return void step.record(revision);
  if (pull.state !== "open") refuse("The pull request was closed without a merge.");
  if (!whyForbidden(step.policy, "merge_pr") && step.upload.change_review.verdict === "supported")
    refuse("The pull request is not merged.", "Call crew_routine_merge_pr first.");
  return waitForPeople("A person still needs to merge the pull request.");
}

async function policyService({ render, policy, remote }: EffectContext): Promise<Service> {
  const service = await render.service();
  const repository = `${remote.url}/${policy.repository}`.toLowerCase();
  if (
    service.repo?.toLowerCase().replace(/\.git$/, "") !== repository ||
    service.branch !== policy.base_branch
  )
    refuse("The service does not publish the policy's repository and base branch.");
  if ((service.environmentId || undefined) !== policy.render_environment_id)
    refuse("The service is not in the policy's `render_environment_id`.");
  return service;
}

function deploymentsOfMerge({ render, effect, occurrence }: EffectContext): Promise<Deployment[]> {
  const since = new Date(Date.parse(occurrence.created_at) - CLOCK_SLACK_MS);
  return render.deploymentsOf(effect.result.merge_sha as string, since);
}

async function follow(step: EffectContext, unmatched: "absent" | "waiting"): Promise<EffectStatus> {
  const { deployment_id, merge_sha } = step.effect.result;
  const matches = deployment_id
    ? [await step.render.deployment(deployment_id)]
    : await deploymentsOfMerge(step);
  const [match] = matches;
  if (!match || matches.length > 1)
    return { state: unmatched, note: `The merge commit has ${count(matches.length, "deployment")}.` };
  const { id, status = "created", commit } = match;
  if (commit?.id !== merge_sha && (commit?.id || status === "live"))
    return { state: "failed", note: "The deployment is not of the merge commit." };
  const result = { deployment_id: id, deployment_status: status };
  if (status === "live") return { state: "succeeded", result };
  return {
    state: DEAD_STATUSES.includes(status) ? "failed" : "waiting",
    result,
    note: `The deployment is ${status}.`,
  };
}

const isSettled = (page?: PageReport): boolean =>
  page !== undefined && (page.passed || page.tries >= ROUTINE_LIMITS.smokeTries);

/** Fetches one page on each poll. */
export const smoke: Handler = {
  async plan({ policy, effect, repository, upload }) {
    const checks = policy.smoke_checks ?? [];
    const pages = effect.result.pages ?? [];
    const index = checks.findIndex((_, at) => !isSettled(pages[at]));
    const check = checks[index] ?? refuse("The policy has no smoke check left.");
    const uploaded = check.source_path
      ? await repository.fileAt(upload.head_sha, check.source_path)
      : undefined;
    const faults = await smokeFailures(policy, check, uploaded);
    pages[index] = {
      path: check.path,
      passed: faults.length === 0,
      tries: (pages[index]?.tries ?? 0) + 1,
      faults,
    };
    if (!isSettled(pages[checks.length - 1]))
      return { ...wait("Pages are still to be checked."), result: { pages, smoke_verified: false } };
    const failed = pages.filter(({ passed }) => !passed);
    const result = { pages, smoke_verified: failed.length === 0 };
    if (result.smoke_verified) return { state: "succeeded", result };
    return {
      state: "failed",
      result,
      note: `${failed.length} of ${count(pages.length, "page")} did not pass.`,
    };
  },
};
