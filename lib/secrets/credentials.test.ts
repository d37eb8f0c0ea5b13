import { createHash, generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findCredentials, redact } from "./credentials.ts";
import { isSecretFile } from "./files.ts";

/** Random-looking text, made here so that no scanner takes this file for a leak. */
const noise = (length) =>
  createHash("shake256", { outputLength: 300 })
    .update("seed")
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length);

const hex = (length) => createHash("sha256").update("seed").digest("hex").slice(0, length);

const TOKENS = [
  ["GitHub token", `ghp_${noise(36)}`],
  ["GitHub token", `github_pat_${noise(22)}_${noise(59)}`],
  ["GitLab token", `glpat-${noise(20)}`],
  ["AWS access key", `AKIA${noise(16).toUpperCase()}`],
  ["Anthropic API key", `sk-ant-api03-${noise(95)}`],
  ["OpenAI API key", `sk-proj-${noise(120)}`],
  ["Google API key", `AIza${noise(35)}`],
  ["Slack token", `xoxb-2048371956-7301948265-${noise(24)}`],
  ["Slack webhook", `hooks.slack.com/services/T04K7QZ2M/B05R8WX3N/${noise(24)}`],
  ["Stripe live key", `sk_live_${noise(24)}`],
  ["SendGrid API key", `SG.${noise(22)}.${noise(43)}`],
  ["OpenAI API key", `sk-${noise(48)}`],
  ["OpenRouter API key", `sk-or-v1-${hex(64)}`],
  ["Google OAuth secret", `GOCSPX-${noise(28)}`],
  ["PyPI token", `pypi-AgE${noise(90)}`],
  ["Hugging Face token", `hf_${noise(34)}`],
  ["Groq API key", `gsk_${noise(52)}`],
  ["DigitalOcean token", `dop_v1_${hex(64)}`],
  ["Shopify token", `shpat_${hex(32)}`],
  ["CrewLoop token", `crewloop_${hex(64)}`],
  ["Render API key", `rnd_${noise(28)}`],
  ["Google refresh token", `1//0${noise(100)}`],
  ["Google access token", `ya29.${noise(160)}`],
  ["private key", `AGE-SECRET-KEY-1${noise(58).toUpperCase()}`],
  ["Azure access key", `AccountKey=${noise(86)}==`],
  ["npm token", `npm_${noise(36)}`],
];

test.each(TOKENS)("finds a %s", (kind, token) => {
  expect(findCredentials(`key="${token}";`)).toEqual([{ kind, start: 5, end: 5 + token.length }]);
  expect(redact(`"a\\n${token}"`)).toBe(`"a\\n${"*".repeat(token.length)}"`);
});

test.each([
  ["as a file", (pem) => pem],
  ["indented, with CRLF", (pem) => pem.replaceAll("\n", "\r\n    ")],
  ...["# ", "// ", "> ", " * ", "-- ", "//"].map((mark) => [
    `behind "${mark}"`,
    (pem) => pem.replace(/^/gm, mark),
  ]),
  ["as joined strings", (pem) => pem.replaceAll("\n", '\\n" +\n  "')],
  ["in JSON", (pem) => JSON.stringify({ pem })],
])("finds and masks a private key %s", (_, save) => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  expect(findCredentials(save(pem))).toMatchObject([{ kind: "private key" }]);
  for (const line of pem.split("\n").slice(1, -2)) expect(redact(save(pem))).not.toContain(line);
});

test.each([
  "AKIAIOSFODNN7EXAMPLE",
  `ghp_${"x".repeat(36)}`,
  "ghp_1234567890abcdefghijklmnopqrstuvwxyz",
  `sk-ant-api03-your-key-here-${noise(30)}`,
  `sk_test_${noise(24)}`,
  `task-${noise(48)}`,
  "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
  "password = hunter2",
  "postgres://app:my-database-password@db.acme.io/prod",
  `postgres://app:${noise(24)}@db.example.com/prod`,
  `Example:\n\n~~~json\n{\n  "refresh_token": "${noise(22)}"\n}\n~~~`,
  `**Sample response:**\r\n~~~\r\naccess_token=${noise(22)}\r\n~~~`,
  `Example: ghp_${noise(36)}`,
  `Text.\r\n- **Example token:** \`ghp_${noise(36)}\``,
  `# e.g. TOKEN=ghp_${noise(36)}`,
  ["AKIA", "BCDEFGHIJKLMNOPQ"].join(""),
  ["AKIA", "ZYXWVUTSRQPONMLK"].join(""),
  ["ghp", "aAbBcCdDeEfFgGhHiIjJkKlLmMnNoOpPqQrR"].join("_"),
  ["ghp", "a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8"].join("_"),
  `-----BEGIN PRIVATE KEY-----\n${"abcdefghijklmnopqrstuvwxyz".repeat(2)}\n-----END PRIVATE KEY-----`,
  '"refresh_token": "the-token-from-step-2-goes-in"',
  "accessToken = this.oauth2Client.credentials.accessToken;",
  "client_secret: process.env.OAUTH2_CLIENT_SECRET",
  "refreshToken: storedRefreshTokenForUserId,",
])("%s is no credential", (text) => {
  expect(findCredentials(text)).toEqual([]);
});

test.each([
  `Example:\nghp_${noise(36)}`,
  `postgres://app:${noise(24)}@db.acme.io/prod`,
  `Example:\n~~~\naccess_token=ghp_${noise(36)}\n~~~`,
  `Example:\n~~~\na\n~~~\n~~~\naccess_token=${noise(22)}\n~~~`,
  `Not an example: ghp_${noise(36)}`,
  `{"example": true, "token": "ghp_${noise(36)}"}`,
])("%s is a credential all the same", (text) => {
  expect(findCredentials(text)).toHaveLength(1);
});

test("a random value under the key of a token file is found and masked, in any syntax", () => {
  const key = fc.constantFrom("refresh_token", "refreshToken", "ACCESS_TOKEN", "client_secret", "_authToken");
  const syntax = fc.constantFrom(
    '{"K":"V"}',
    '{\r\n  "K" : "V"\r\n}',
    "K: V",
    "K=V",
    "K   = 'V'",
    '"{\\"K\\":\\"V\\"}"',
  );
  const encoding = fc.constantFrom("hex", "base64", "base64url");
  const property = fc.property(key, syntax, encoding, fc.nat(), (name, form, digits, seed) => {
    const value = createHash("sha256").update(String(seed)).digest(digits);
    const text = form.replace("V", "\0").replace("K", name).replace("\0", value);
    expect(findCredentials(text).map(({ start, end }) => text.slice(start, end))).toEqual([value]);
    expect(redact(text)).toBe(text.replace(value, "*".repeat(value.length)));
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test("redacting keeps the length and the other text, and leaves no credential", () => {
  const property = fc.property(
    fc.string(),
    fc.constantFrom(...TOKENS),
    fc.string(),
    (before, [, token], after) => {
      expect(redact(`${before} ${token}\n${after}`)).toBe(`${before} ${"*".repeat(token.length)}\n${after}`);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("secret files are told from those meant to be shared", () => {
  const secret = [
    ".env",
    ".env.local",
    ".ENV.production",
    "prod.env",
    "id_ed25519",
    "server.key",
    "a.pem",
    ".npmrc",
  ];
  const shared = [
    ".env.example",
    ".env.local.sample",
    "id_rsa.pub",
    "public.pem",
    "env.ts",
    "keys.md",
    ".environment",
  ];
  expect([...secret, ...shared].filter(isSecretFile)).toEqual(secret);
});

test.each([
  ["rsa", { modulusLength: 1024 }, "pkcs8"],
  ["rsa", { modulusLength: 1024 }, "pkcs1"],
  ["ec", { namedCurve: "P-256" }, "sec1"],
  ["ed25519", {}, "pkcs8"],
])("finds a binary %s key, and not its public half", (algorithm, options, type) => {
  const { privateKey, publicKey } = generateKeyPairSync(algorithm, options);
  expect(findCredentials(String(privateKey.export({ type, format: "der" })))).toMatchObject([
    { kind: "private key" },
  ]);
  expect(findCredentials(String(publicKey.export({ type: "spki", format: "der" })))).toEqual([]);
});
