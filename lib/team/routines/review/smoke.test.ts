import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../testing/routines/loopback.ts";
import { smokeFailures } from "./smoke.ts";

const UPLOADED = '<head>\r\n  <title>\r\n Café </title>\r\n</head><a href="/a">A</a>';

test.each([
  [
    "a minified copy with the host's additions",
    [200, "<title>Café</title><a href=/a>A</a><a href=/host></a>"],
    undefined,
  ],
  ["a redirect within the policy", [301, "", { location: "/pages/moved" }], undefined],
  ["an old title", [200, "<title>Old</title><a href=/a>A</a>"], "is missing the uploaded title `Café`"],
  ["a tag that was removed", [200, `<meta name=author content=A>${UPLOADED}`], "which the upload does not"],
  ["an old link", [200, "<title>Café</title><a href=/b>A</a>"], "is missing the uploaded link `/a`"],
  ["an error", [500, UPLOADED], "returned HTTP 500"],
  ["a redirect to another path", [302, "", { location: "/admin" }], "outside the policy"],
  ["a loop", [302, "", { location: "/pages/one" }], "more than 5 times"],
  ["an endless page", [200, "x".repeat(3 << 20)], "is over"],
  ["no answer", undefined, "closed"],
])("a smoke check of %s", async (_, answer, words) => {
  const site = await serve(({ url }) => (url.pathname === "/pages/moved" ? [200, UPLOADED] : answer));
  onTestFinished(site.close);
  const policy = { site_origin: site.url, allowed_url_paths: ["/pages/*"] };
  const [fault] = await smokeFailures(
    policy,
    { path: "/pages/one", source_path: "one.html" },
    Buffer.from(UPLOADED),
  );
  expect(fault).toEqual(words && expect.stringContaining(words));
  expect(site.seen).not.toContain("GET /admin");
});

test("missing text, or a missing source, fails a check", async () => {
  const site = await serve(() => [200, UPLOADED]);
  onTestFinished(site.close);
  const policy = { site_origin: site.url, allowed_url_paths: ["/"] };
  expect(await smokeFailures(policy, { path: "/", contains: "Tea" }, undefined)).toEqual([
    "The page is missing `Tea`.",
  ]);
  expect(await smokeFailures(policy, { path: "/", source_path: "a.html" }, undefined)).toEqual([
    "The upload has no readable `a.html`.",
  ]);
});
