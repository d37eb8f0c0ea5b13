import { LIMITS } from "../../../base/limits.ts";
import { code, truncate } from "../../../base/words.ts";
import { ROUTINE_LIMITS } from "../limits.ts";
import { allowsUrl, type Policy } from "../policy.ts";
import { causeOf } from "../providers/connection.ts";
import type { SmokeCheck } from "../routine.generated.ts";
import { type Field, fieldsMissing, readPage } from "./page.ts";

const REDIRECTS = [301, 302, 303, 307, 308];

/** What is wrong with one live page. `uploaded` is the HTML at the check's `source_path`. */
export async function smokeFailures(
  policy: Policy,
  check: SmokeCheck,
  uploaded: Buffer | undefined,
): Promise<string[]> {
  if (check.source_path && !uploaded) return [`The upload has no readable ${code(check.source_path)}.`];
  try {
    const live = await fetchPage(policy, check.path);
    const faults = uploaded ? differences(new TextDecoder().decode(uploaded), live) : [];
    if (check.contains && !live.includes(check.contains))
      faults.push(`The page is missing ${code(check.contains)}.`);
    return faults;
  } catch (error) {
    return [causeOf(error)];
  }
}

async function fetchPage(policy: Policy, path: string): Promise<string> {
  const signal = AbortSignal.timeout(ROUTINE_LIMITS.requestMs);
  let url = new URL(path, policy.site_origin);
  for (let hops = 0; hops <= ROUTINE_LIMITS.redirects; hops++) {
    if (!allowsUrl(policy, url))
      throw new Error(
        `The page leads to ${truncate(url.origin + url.pathname, 200)}, which is outside the policy.`,
      );
    const response = await fetch(url, {
      redirect: "manual",
      signal,
      headers: { "cache-control": "no-cache" },
    });
    if (response.status === 200) return readBounded(response);
    await response.body?.cancel();
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location) throw new Error(`The page returned HTTP ${response.status}.`);
    url = new URL(location, url);
  }
  throw new Error(`The page redirects more than ${ROUTINE_LIMITS.redirects} times.`);
}

async function readBounded({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LIMITS.fileBytes) throw new Error(`The page is over ${LIMITS.fileBytes} bytes.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Compares fields and not bytes, because hosts minify pages and add scripts to them. */
function differences(uploaded: string, live: string): string[] {
  const [wanted, found] = [readPage(uploaded).fields, readPage(live).fields];
  const keyOf = ({ name, value }: Field): string => `${name} ${code(value.trim().replace(/\s+/g, " "))}`;
  const stale = fieldsMissing(found, wanted, keyOf).filter(({ kind }) => kind !== "link");
  return [
    ...fieldsMissing(wanted, found, keyOf).map(
      (field) => `The page is missing the uploaded ${keyOf(field)}.`,
    ),
    ...stale.map((field) => `The page has the ${keyOf(field)}, which the upload does not.`),
  ]
    .slice(0, 10)
    .map((fault) => truncate(fault, 300));
}
