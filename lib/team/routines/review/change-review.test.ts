import fc from "fast-check";
import { expect, test } from "vitest";
import { allowsUrl, digestOf } from "../policy.ts";
import { reviewChange } from "./change-review.ts";

const SITE = "https://site.example";
const POLICY = {
  repository: "o/r",
  base_branch: "main",
  site_origin: SITE,
  allowed_url_paths: ["/", "/docs/**", "/café"],
};
const PAGE = `<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <title>Café</title>
  <meta name="description" content="Old words">
  <link rel="canonical" href="${SITE}/">
  <script src="/app.js"></script>
</head>
<body>
  <p>Read <a class="x" href="/docs/old">this</a> or <a href="https://other.example/">that</a>.</p>
  <script>const tag = '<title>In a script</title>';</script>
</body>
</html>
`;

const version = (text, more = {}) => ({
  blob: digestOf(String(text)),
  mode: "100644",
  content: Buffer.from(text),
  ...more,
});
const edit = (after, before = PAGE) => ({
  path: "index.html",
  before: version(before),
  after: version(after),
});
const reasonsFor = (change, policy = POLICY) => reviewChange([change], policy).files[0].reasons.join(" ");
const inHead = (tag) => ["  <link", `  ${tag}\n  <link`];

const SUPPORTED = [
  ["Café", "Tea &amp; 茶"],
  ["Old words", "New words"],
  ['  <meta name="description" content="Old words">\n', ""],
  inHead('<meta property="og:title" content="Café" />'),
  inHead(`<meta property="og:image" content="${SITE}/docs/a.png">`),
  [`${SITE}/"`, `${SITE}/docs/"`],
  ["/docs/old", "/docs/new#top"],
  ["/docs/old", "/café"],
];

test.each(SUPPORTED)("%j to %j is supported, however the file is saved", (from, to) => {
  for (const save of [(text) => text, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`])
    expect(reviewChange([edit(save(PAGE.replace(from, to)), save(PAGE))], POLICY)).toMatchObject({
      verdict: "supported",
    });
});

test.each(
  [
    ["Read", "See", "Something changed"],
    [">this<", ">those<", "Something changed"],
    ["/app.js", "/other.js", "Something changed"],
    ["In a script", "Changed", "Something changed"],
    ['class="x"', 'class="x" onclick="go()"', "Something changed"],
    ['href="/docs/old"', 'href="/docs/old" href="/second"', "Something changed"],
    ["utf-8", "utf-7", "Something changed"],
    ["<!doctype html>", '<meta name="author" content="A"><!doctype html>', "Something changed"],
    ["Café</title>", "Café</title><script>go()</script><title></title>", "Something changed"],
    [...inHead('<meta http-equiv="refresh" content="0;url=/docs/">'), "Something changed"],
    [...inHead('<meta name="robots" content="noindex">'), "Something changed"],
    [...inHead('<link rel="canonical stylesheet" href="/docs/a.css">'), "Something changed"],
    [...inHead('<meta property="og:url" content="https://other.example/">'), "`site_origin`"],
    [`${SITE}/"`, 'https://other.example/"', "`site_origin`"],
    ["/docs/old", "//other.example/docs/a", "`site_origin`"],
    ["/docs/old", "javascript:go()", "`site_origin`"],
    ["/docs/old", "/docs/../admin", "`allowed_url_paths`"],
    ["/docs/old", "docs/new", "is relative"],
    ["https://other.example/", "/docs/a", "was not internal"],
    ["Café", "{{ site.secret }}", "template"],
    ["Read", "<div>".repeat(100_000), "nests deeper"],
  ].map(([from, to, words]) => ({ from, to, words })),
)("$from to $to requires review", ({ from, to, words }) => {
  expect(reasonsFor(edit(PAGE.replace(from, to)))).toContain(words);
});

const retitled = edit(PAGE.replace("Café", "Tea"));

test.each([
  [{ before: undefined }, "is new"],
  [{ after: undefined }, "is deleted"],
  [{ path: "index.php" }, "not static HTML"],
  [{ after: version(PAGE, { mode: "100755" }) }, "mode changed"],
  [{ after: version(PAGE, { content: undefined }) }, "too large"],
  [{ after: version(Buffer.from(PAGE, "latin1")) }, "not UTF-8"],
])("one file beyond judging makes the whole change require review (%#)", (more, words) => {
  const { verdict, files } = reviewChange([retitled, { ...retitled, ...more }], POLICY);
  expect([verdict, files[0].verdict, files[1].reasons[0]]).toEqual([
    "requires_review",
    "supported",
    expect.stringContaining(words),
  ]);
});

test("links are judged only where it is known where they lead", () => {
  const relative = edit(PAGE.replace("/docs/old", "new"));
  expect(
    reasonsFor(relative, { ...POLICY, smoke_checks: [{ path: "/docs/", source_path: "index.html" }] }),
  ).toBe("");
  expect(
    reasonsFor(edit(PAGE.replace("/docs/old", "/docs/new")), { ...POLICY, site_origin: undefined }),
  ).toContain("`site_origin`");
  const based = PAGE.replace(...inHead('<base href="https://other.example/">'));
  expect(reasonsFor(edit(based.replace("/docs/old", "/docs/new"), based))).toContain("`<base>`");
});

test("a link in SVG is judged by the attribute that changed", () => {
  const drawn = PAGE.replace("<p>", '<svg><a xlink:href="/docs/a" href="/docs/b"></a></svg><p>');
  expect(reasonsFor(edit(drawn.replace("/docs/b", "https://other.example/"), drawn))).toContain(
    "`site_origin`",
  );
});

test("a review names its blobs and its policy", () => {
  const { policy_digest, files } = reviewChange([retitled], POLICY);
  expect(files[0]).toMatchObject({ before_blob: retitled.before.blob, after_blob: retitled.after.blob });
  expect(policy_digest).not.toBe(reviewChange([retitled], { ...POLICY, allow_merge: true }).policy_digest);
});

test("a script is never supported, wherever it is put, unless it lands inside a field as text", () => {
  const script = "<script>go()</script>";
  const fields = [...PAGE.matchAll(/Café|Old words|(?<=href="(?:\/docs\/|https:\/\/site.example\/))\w*/g)];
  const isInField = (at) => fields.some(({ index, 0: text }) => at >= index && at <= index + text.length);
  fc.assert(
    fc.property(fc.nat(PAGE.length), (at) => {
      fc.pre(!isInField(at));
      expect(reasonsFor(edit(PAGE.slice(0, at) + script + PAGE.slice(at)))).not.toBe("");
    }),
    { seed: 9, numRuns: 600 },
  );
});

test.each([
  ["/", true],
  ["/docs", true],
  ["/docs/a/b.html?x=1", true],
  ["/docsx", false],
  ["/docs/..%2fadmin", false],
  ["https://user@site.example/", false],
  ["http://site.example/", false],
])("the address %s is allowed: %s", (address, isAllowed) =>
  expect(allowsUrl(POLICY, new URL(address, SITE))).toBe(isAllowed),
);
