// The Pi extension. `pi install` finds it by the `pi.extensions` key of package.json.

import { type ExtensionApi, type Model, openAICompletionsApi, type Stream } from "@earendil-works/pi-ai";
import { sha256 } from "../../base/digest.ts";
import { PI_FLAG } from "../workspace/addresses.ts";
import { callTool, isLocalUrl } from "./call.ts";
import { CATALOGUE } from "./catalogue.ts";

export default function crewloop(pi: ExtensionApi): void {
  routeThroughProxy(pi);
  pi.registerFlag(PI_FLAG, { description: "Set by `crewloop workspace assign`", type: "boolean" });
  for (const tool of CATALOGUE) {
    pi.registerTool({
      name: tool.name,
      label: tool.name,
      description: tool.description,
      parameters: tool.inputSchema,
      execute: async (_, input, signal) => ({ ...(await callTool(tool, input, signal)), details: {} }),
    });
  }
}

/** Names a request by its bytes, so that the proxy knows it if it ever comes again. */
const fetchWithIdentity: typeof fetch = (address, request) => {
  const headers = new Headers(request?.headers);
  headers.set("idempotency-key", sha256(String(request?.body)));
  return fetch(address, { ...request, headers });
};

/** Whichever model Pi has chosen stays chosen. Only the way to it changes. */
function routeThroughProxy(pi: ExtensionApi): void {
  const { CREWLOOP_MODEL_URL: baseUrl, CREWLOOP_MODEL_TOKEN: apiKey } = process.env;
  if (!baseUrl && !apiKey) return;
  if (!baseUrl || !apiKey)
    throw new Error("Set both CREWLOOP_MODEL_URL and CREWLOOP_MODEL_TOKEN, or neither.");
  if (!isLocalUrl(baseUrl)) throw new Error("CREWLOOP_MODEL_URL is not an address on this machine.");

  const streamSimple: Stream = (model, context, options) =>
    openAICompletionsApi().streamSimple({ ...model, api: "openai-completions", baseUrl }, context, {
      ...options,
      apiKey,
      // These may hold the user's own login, which would replace the token.
      headers: undefined,
      maxRetries: 0,
      fetch: fetchWithIdentity,
    });
  const route = (_: unknown, { model }: { model?: Model }): void => {
    if (model) pi.registerProvider(model.provider, { api: model.api, apiKey, streamSimple });
  };
  pi.on("session_start", route);
  pi.on("model_select", route);
}
