import { expect, onTestFinished, test } from "vitest";
import { tempTree } from "../../../testing/cli.ts";
import { serve } from "../../../testing/routines/loopback.ts";
import { Repository } from "../repository.ts";
import { connectionTo } from "./connection.ts";
import { GitHub } from "./github.ts";
import { Render } from "./render.ts";

test.each([
  ["GitHub", (connection) => new GitHub(connection, "o/r").squash(1, "abc")],
  ["GitHub's GraphQL", (connection) => new GitHub(connection, "o/r").markReady("id")],
  ["Render", (connection) => new Render(connection, "srv").deploy("abc")],
  [
    "git",
    (connection) =>
      new Repository(tempTree(), { repository: "o/r", base_branch: "main" }).prepare(connection),
  ],
])("%s follows no redirect, and asks once", async (_, request) => {
  const elsewhere = await serve(() => [200, {}]);
  const provider = await serve(({ url }) => [
    307,
    "",
    { location: elsewhere.url + url.pathname + url.search },
  ]);
  for (const { close } of [elsewhere, provider]) onTestFinished(close);
  await expect(request({ url: provider.url, token: "secret" })).rejects.toThrow();
  expect([provider.seen.length, elsewhere.seen.length]).toEqual([1, 0]);
});

test("a credential must be there, and never travels unencrypted", () => {
  expect(() => connectionTo("render", {})).toThrow("no usable CREWLOOP_RENDER_TOKEN");
  const env = { CREWLOOP_GITHUB_TOKEN: "secret", CREWLOOP_GITHUB_API_URL: "http://github.example" };
  expect(() => connectionTo("github", env)).toThrow("https or loopback");
});
