import { isUtf8 } from "node:buffer";
import { isCrewLoopError } from "../../../base/errors.ts";
import { code, truncate } from "../../../base/words.ts";
import { allowsUrl, digestOf, type Policy } from "../policy.ts";
import { type Field, fieldsMissing, readPage } from "./page.ts";

export interface FileVersion {
  blob: string;
  mode: string;
  /** Absent for a file too large to read. */
  content: Buffer | undefined;
}

export interface FileChange {
  path: string;
  before: FileVersion | undefined;
  after: FileVersion | undefined;
}

type Verdict = "supported" | "requires_review";

export interface ChangeReview {
  verdict: Verdict;
  policy_digest: string;
  files: {
    path: string;
    before_blob: string | null;
    after_blob: string | null;
    verdict: Verdict;
    reasons: string[];
  }[];
}

const TEMPLATE_SYNTAX = /\{[{%#]|<[%?]|<!--|\$\{/;
const ADDRESS_METADATA = /[:_](?:url|image|video|audio|player|src|stream)$/;
const REASONS_SHOWN = 5;

/** Judges from the blobs and the policy alone. Nothing that the agent says comes in. */
export function reviewChange(changes: FileChange[], policy: Policy): ChangeReview {
  const files = changes.map((change) => {
    const reasons = [...new Set(objections(change, policy))].slice(0, REASONS_SHOWN);
    return {
      path: change.path,
      before_blob: change.before?.blob ?? null,
      after_blob: change.after?.blob ?? null,
      verdict: verdictOf(reasons.length === 0),
      reasons,
    };
  });
  const isSupported = files.length > 0 && files.every(({ verdict }) => verdict === "supported");
  return { verdict: verdictOf(isSupported), policy_digest: digestOf(policy), files };
}

const verdictOf = (isSupported: boolean): Verdict => (isSupported ? "supported" : "requires_review");

function objections({ path, before, after }: FileChange, policy: Policy): string[] {
  if (!before || !after) return [`The file is ${before ? "deleted" : "new"}.`];
  if (!/\.html?$/i.test(path)) return ["The file is not static HTML."];
  if (before.mode !== after.mode) return ["The file's mode changed."];
  if (!before.content || !after.content) return ["The file is too large to review."];
  if (!isUtf8(before.content) || !isUtf8(after.content)) return ["The file is not UTF-8."];
  const address = policy.smoke_checks?.find(({ source_path }) => source_path === path)?.path;
  try {
    const decoder = new TextDecoder();
    return editProblems(decoder.decode(before.content), decoder.decode(after.content), policy, address);
  } catch (error) {
    if (isCrewLoopError(error)) return [error.message];
    throw error;
  }
}

function editProblems(before: string, after: string, policy: Policy, address: string | undefined): string[] {
  const [old, now] = [readPage(before), readPage(after)];
  if (old.rest !== now.rest)
    return ["Something changed besides metadata, the canonical link and link targets."];

  // The rest is the same, so links pair up by position.
  const [oldLinks = [], newLinks = []] = [old, now].map(({ fields }) =>
    fields.filter(({ kind }) => kind === "link"),
  );
  const [oldHead = [], newHead = []] = [old, now].map(({ fields }) =>
    fields.filter(({ kind }) => kind !== "link"),
  );
  const removed = [
    ...oldLinks.filter(({ source }, index) => source !== newLinks[index]?.source),
    ...fieldsMissing(oldHead, newHead, ({ source }) => source),
  ];
  const added = [
    ...newLinks.filter(({ source }, index) => source !== oldLinks[index]?.source),
    ...fieldsMissing(newHead, oldHead, ({ source }) => source),
  ];

  const whereTo = ({ value }: Field): URL | null =>
    policy.site_origin ? URL.parse(value, policy.site_origin + (address ?? "/")) : null;
  const linkProblem = (field: Field): string | undefined => {
    const url = whereTo(field);
    if (now.hasBase) return "is on a page with a `<base>`";
    if (!url || url.origin !== policy.site_origin) return "does not lead to `site_origin`";
    if (!address && !/^(?:\/|https?:\/\/)/.test(field.value))
      return "is relative, and no smoke check gives this file's address";
    return allowsUrl(policy, url) ? undefined : "leads outside `allowed_url_paths`";
  };
  const about = (fields: Field[], fault: (field: Field) => string | false | undefined): string[] =>
    fields.flatMap((field) => {
      const found = fault(field);
      return found ? `The ${field.name} ${code(truncate(field.value, 80))} ${found}.` : [];
    });
  return [
    ...about([...removed, ...added], ({ source }) => TEMPLATE_SYNTAX.test(source) && "looks like a template"),
    ...about(
      removed,
      (field) => field.kind === "link" && whereTo(field)?.origin !== policy.site_origin && "was not internal",
    ),
    ...about(
      added,
      (field) => (field.kind !== "metadata" || ADDRESS_METADATA.test(field.name)) && linkProblem(field),
    ),
  ];
}
