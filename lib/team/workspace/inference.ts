// Managed inference: Chat Completions requests, passed to the one endpoint that a person configured.

import { createParser } from "eventsource-parser";
import { sha256 } from "../../base/digest.ts";
import { CrewLoopError } from "../../base/errors.ts";
import { parseJsonObject } from "../../base/json.ts";
import { type Bearer, checkClaim, readAssignment } from "./assignments.ts";
import { providerSettings } from "./settings.ts";
import type { Store } from "./store.ts";
import { describeUsage } from "./wording.ts";
import type { Workspace } from "./workspace.ts";

/** The longest answer, where a request names no limit of its own. */
const DEFAULT_OUTPUT_TOKENS = 16_384;
const STOP = "Stop here. A person can assign the task again.";

interface ChatRequest {
  model: string;
  stream?: boolean;
  max_tokens?: number;
  max_completion_tokens?: number;
  [other: string]: unknown;
}

export interface ModelCall {
  bearer: Bearer;
  body: string;
  /** The same for the same serialized request. Without one, the body's hash serves. */
  identity?: string;
  signal: AbortSignal;
}

function parseRequest(body: string): ChatRequest {
  const request = parseJsonObject(body) as ChatRequest | undefined;
  const limits = [request?.max_tokens ?? 1, request?.max_completion_tokens ?? 1];
  const isBounded = limits.every((limit) => Number.isInteger(limit) && limit > 0);
  // Several choices, or a list of models to fall back on, would slip past the budget.
  if (typeof request?.model === "string" && isBounded && (request.n ?? 1) === 1 && !request.models)
    return request;
  throw new CrewLoopError(
    "This is not a valid Chat Completions request for one answer from one model.",
    "Send JSON with `model` and `messages`.",
  );
}

/** Charges the most that a request can use, before it is sent. No text has more tokens than bytes. */
function reserve(
  store: Store,
  call: ModelCall,
  request: ChatRequest,
  identity: string,
): { id: number; output: number } {
  const { assignment } = checkClaim(store, call.bearer, "model");
  const spent = readAssignment(store, assignment);
  if (store.get("SELECT 1 FROM model_requests WHERE assignment = ? AND identity = ?", assignment, identity)) {
    throw new CrewLoopError(
      "The same request was already sent to the provider, and is not sent twice.",
      STOP,
    );
  }
  if (
    store.get("SELECT 1 FROM model_requests WHERE assignment = ? AND model != ?", assignment, request.model)
  ) {
    throw new CrewLoopError("An assignment keeps the model of its first request.", STOP);
  }
  const input = Buffer.byteLength(call.body);
  const wanted = request.max_completion_tokens ?? request.max_tokens ?? DEFAULT_OUTPUT_TOKENS;
  const output = Math.min(wanted, Number(spent.max_tokens) - spent.tokens - input);
  if (spent.requests >= Number(spent.max_requests) || output < 1) {
    // Pi takes "out of budget" as a reason not to try again.
    throw new CrewLoopError(
      `This assignment is out of budget for this request. ${describeUsage(spent)}`,
      STOP,
    );
  }
  const id = store.insert("model_requests", {
    assignment,
    identity,
    model: request.model,
    tokens: input + output,
  });
  return { id, output };
}

/** Sends a request once, and streams the answer back. The charge is corrected only by the provider's own count. */
export async function proxyModel({ store, env }: Workspace, call: ModelCall): Promise<Response> {
  const { assignment } = checkClaim(store, call.bearer, "model");
  const { endpoint, key } = providerSettings(env);
  const request = parseRequest(call.body);
  const identity = sha256(`${call.bearer.token} ${call.identity ?? sha256(call.body)}`);
  const { id, output } = store.transaction(() => reserve(store, call, request, identity));
  const settle = (tokens: number, kept: string | null = identity): void =>
    void store.transaction(() =>
      store.run("UPDATE model_requests SET tokens = ?, identity = ? WHERE id = ?", tokens, kept, id),
    );

  const { max_tokens, max_completion_tokens, ...rest } = request;
  const response = await fetch(endpoint, {
    method: "POST",
    redirect: "error",
    signal: call.signal,
    headers: {
      "content-type": "application/json",
      "idempotency-key": identity,
      ...(key && { authorization: `Bearer ${key}` }),
    },
    body: JSON.stringify({
      ...rest,
      [max_completion_tokens ? "max_completion_tokens" : "max_tokens"]: output,
      stream_options: request.stream ? { include_usage: true } : undefined,
    }),
  }).catch(() => {
    throw new CrewLoopError(
      "The provider gave no answer, or a redirect.",
      "A person should check CREWLOOP_PROVIDER_URL.",
    );
  });

  const { status, body } = response;
  const headers = { "content-type": response.headers.get("content-type") ?? "application/json" };
  if (!response.ok || !request.stream || !body) {
    const text = await response.text();
    const used = tokensIn(text);
    // A plain refusal, such as a rate limit, cost nothing, so that request may come again.
    if (status >= 400 && status < 500) settle(0, null);
    else if (used) settle(used);
    return new Response(key && !response.ok ? text.replaceAll(key, "***") : text, { status, headers });
  }

  let used: number | undefined;
  const decoder = new TextDecoder();
  const events = createParser({
    onEvent({ data }) {
      if (data !== "[DONE]") used = tokensIn(data) ?? used;
      else if (used) settle(used);
    },
  });
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      if (readAssignment(store, assignment).state !== "active") return stream.terminate();
      events.feed(decoder.decode(chunk, { stream: true }));
      stream.enqueue(chunk);
    },
  });
  return new Response(body.pipeThrough(meter), { status, headers });
}

function tokensIn(json: string): number | undefined {
  const total = (parseJsonObject(json)?.usage as { total_tokens?: unknown } | undefined)?.total_tokens;
  return Number.isSafeInteger(total) && Number(total) > 0 ? Number(total) : undefined;
}
