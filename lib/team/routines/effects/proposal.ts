// From the worktree to a pull request that is ready for review.

import type { PullRequest } from "../providers/github.ts";
import { type EffectContext, type Handler, refuse } from "./context.ts";

const CLOSES_ISSUE =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:]{1,20}(?:[\w./-]{0,140}#|GH-|https?:\S{1,200}\/issues\/)\d/i;

/** Merging such words would close the issue, which no policy allows. */
function refuseClosingWords({ effect }: EffectContext): void {
  if (Object.values(effect.input).some((text) => CLOSES_ISSUE.test(text)))
    refuse(
      "The text would close an issue when merged.",
      'Mention the issue without "fixes", "closes" or "resolves".',
    );
}

export async function assertBaseUnmoved({ github, policy, upload }: EffectContext): Promise<void> {
  if ((await github.branchHead(policy.base_branch)) !== upload.base_sha)
    refuse("The base branch has moved since the repository was prepared.");
}

/** The pull request as it is now, if it is still open and holds exactly the upload. */
export async function exactPull({
  github,
  policy,
  upload,
  pullNumber,
  occurrence,
}: EffectContext): Promise<PullRequest> {
  const pull = await github.pull(pullNumber);
  if (pull.state !== "open") refuse(`The pull request is ${pull.merged ? "already merged" : "closed"}.`);
  if (pull.head.sha !== upload.head_sha || pull.head.ref !== occurrence.branch)
    refuse("The pull request's head is no longer the uploaded commit.");
  if (pull.base.ref !== policy.base_branch) refuse("The pull request is now for another base branch.");
  return pull;
}

export const upload: Handler = {
  async plan(step) {
    const { occurrence, repository, remote } = step;
    const { branch, base_sha } = occurrence;
    if (!base_sha) refuse("There is no worktree yet.", "Call crew_routine_prepare_repository first.");
    refuseClosingWords(step);
    if (!step.effect.result.head_sha)
      step.record({ branch, ...(await repository.snapshot(base_sha, step.effect.input.message as string)) });
    if (await step.github.findBranchHead(branch)) refuse(`The branch ${branch} already exists.`);
    const commit = step.effect.result.head_sha as string;
    return () => repository.pushNewBranch(remote, commit, branch);
  },
  async readBack({ github, occurrence, effect }) {
    const head = await github.findBranchHead(occurrence.branch);
    if (!head) return { state: "absent" };
    return head === effect.result.head_sha
      ? { state: "succeeded" }
      : { state: "failed", note: "The branch holds another commit." };
  },
};

export const draftPull: Handler = {
  async plan(step) {
    const { upload, github, occurrence, policy, effect } = step;
    const head = occurrence.branch;
    refuseClosingWords(step);
    if ((await github.branchHead(head)) !== upload.head_sha)
      refuse("The branch no longer holds the uploaded commit.");
    await assertBaseUnmoved(step);
    if ((await github.pullsFrom(head)).length > 0) refuse("The branch already has a pull request.");
    const signature = `Opened by the CrewLoop routine \`${occurrence.routine}\`. Change review: \`${upload.change_review.verdict}\`.`;
    const draft = { title: effect.input.title as string, body: `${signature}\n\n${effect.input.body}` };
    return () => github.openDraft({ head, base: policy.base_branch, ...draft });
  },
  async readBack({ github, occurrence, policy, upload }) {
    const [pull, ...others] = await github.pullsFrom(occurrence.branch);
    if (!pull) return { state: "absent" };
    const result = { pull_number: pull.number, pull_url: pull.html_url };
    return others.length === 0 && pull.head.sha === upload.head_sha && pull.base.ref === policy.base_branch
      ? { state: "succeeded", result }
      : { state: "failed", result, note: "The branch's pull requests are not the one that was asked for." };
  },
};

export const requestReview: Handler = {
  async plan(step) {
    const { draft, node_id } = await exactPull(step);
    const { github } = step;
    return draft ? () => github.markReady(node_id) : { state: "succeeded", note: "It was already ready." };
  },
  async readBack({ github, pullNumber }) {
    return { state: (await github.pull(pullNumber)).draft ? "absent" : "succeeded" };
  },
};
