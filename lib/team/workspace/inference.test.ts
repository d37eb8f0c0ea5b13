import { once } from "node:events";
import { json } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { standIn, testWorkspace } from "../../testing/workspace.ts";
import { providerSettings } from "./settings.ts";

const KEY = "the-provider-key";
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const ENDING = `${event({ usage: { total_tokens: 40 } })}data: [DONE]\n\n`;

async function managed(budget, respond = (response) => response.end(ENDING)) {
  const seen = [];
  const provider = await standIn(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await json(request) });
    respond(response, seen.length);
  });
  const workspace = await testWorkspace({
    CREWLOOP_PROVIDER_URL: `${provider}/v1/`,
    CREWLOOP_PROVIDER_KEY: KEY,
  });
  const assigned = await workspace.assign({ budget });
  const post = (content, more = {}, token = assigned.modelToken) =>
    fetch(`${assigned.url}/model/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, cookie: "mine" },
      body: JSON.stringify({ model: "m", stream: true, messages: [{ role: "user", content }], ...more }),
    });
  const usage = async () => (await workspace.ask("task", { id: 1 })).assignments[0];
  return { ...workspace, assigned, seen, post, usage, chat: async (...args) => (await post(...args)).text() };
}

const AMPLE = { requests: 10, tokens: 1_000_000 };

test("the answer streams, the key is added, and the provider's count is charged", async () => {
  let open: { end(text: string): void };
  const { post, seen, usage, assigned } = await managed(AMPLE, (response) => {
    open = response;
    response.write(event({ choices: ["First"] }));
  });
  const reader = (await post("Hello", { tools: ["read"], max_completion_tokens: 100 })).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toContain("First");
  expect((await usage()).tokens).toBeGreaterThan(100);
  open.end(ENDING);
  while (!(await reader.read()).done);

  expect(await usage()).toMatchObject({ requests: 1, tokens: 40 });
  expect(seen).toMatchObject([
    {
      url: "/v1/chat/completions",
      headers: { authorization: `Bearer ${KEY}` },
      body: {
        model: "m",
        tools: ["read"],
        max_completion_tokens: 100,
        stream_options: { include_usage: true },
      },
    },
  ]);
  expect(JSON.stringify(seen)).not.toMatch(new RegExp(`mine|${assigned.modelToken}`));
});

test("requests are bounded, also when they come at once", async () => {
  const { chat, seen } = await managed({ ...AMPLE, requests: 2 });
  const answers = await Promise.all(["a", "b", "c", "d"].map((content) => chat(content)));
  expect(answers.filter((answer) => answer.includes("out of budget"))).toHaveLength(2);
  expect(seen).toHaveLength(2);
});

test("tokens are bounded, and an answer without a count is charged in full", async () => {
  const { chat, seen, usage } = await managed({ ...AMPLE, tokens: 1000 }, (response) =>
    response.end("data: [DONE]\n\n"),
  );
  expect(await chat("x".repeat(1000))).toContain("out of budget");
  for (const more of [{ n: 5 }, { models: ["other"] }, { max_tokens: -1 }, { model: 1 }]) {
    expect(await chat("a", more)).toContain("one answer from one model");
  }
  await chat("a", { max_tokens: 1e9 });
  expect(await chat("b")).toContain("out of budget");
  expect(seen.map(({ body }) => body.max_tokens < 1000)).toEqual([true]);
  expect((await usage()).tokens).toBe(1000);
});

test("a request is sent again only after a plain refusal, and to no other model", async () => {
  const { chat, seen } = await managed(AMPLE, (response, count) =>
    response.writeHead(count === 1 ? 429 : 500).end(`Bad ${KEY}`),
  );
  expect([await chat("a"), await chat("a")]).toEqual(["Bad ***", "Bad ***"]);
  expect(await chat("a")).toContain("not sent twice");
  expect(await chat("b", { model: "dearer" })).toContain("keeps the model");
  expect(seen).toHaveLength(2);
  expect(seen[1].headers["idempotency-key"]).toBe(seen[0].headers["idempotency-key"]);
});

test("a redirect is not followed", async () => {
  const elsewhere = vi.fn((_, response) => response.end());
  const location = await standIn(elsewhere);
  const { chat } = await managed(AMPLE, (response) => response.writeHead(307, { location }).end());
  expect(await chat("a")).toContain("redirect");
  expect(elsewhere).not.toHaveBeenCalled();
});

test("only the model token of a live assignment works, and its end cuts an answer short", async () => {
  const responses = [];
  const { post, ask, assign, assigned, seen } = await managed(AMPLE, (response) => {
    responses.push(response);
    response.write(event({}));
  });
  expect((await assign()).modelToken).toBeUndefined();
  for (const token of [assigned.token, (await assign({ budget: AMPLE })).modelToken]) {
    expect((await post("a", {}, token)).status).toBe(401);
  }
  const answer = await post("a");
  await ask("release", { id: 1 });
  const hungUp = once(responses[0], "close");
  responses[0].write(event({ choices: ["Late"] }));
  expect(await answer.text().catch(() => "")).not.toContain("Late");
  await hungUp;
  expect((await post("b")).status).toBe(401);
  expect(seen).toHaveLength(1);
});

test("there is no default provider, and no key travels unencrypted", async () => {
  const { assign } = await testWorkspace({ CREWLOOP_PROVIDER_URL: "" });
  await expect(assign({ budget: AMPLE })).rejects.toThrow("not set up");
  const env = { CREWLOOP_PROVIDER_URL: "http://models.example.com/v1", CREWLOOP_PROVIDER_KEY: KEY };
  expect(() => providerSettings(env)).toThrow("unencrypted");
});
