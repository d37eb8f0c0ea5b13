import fc from "fast-check";
import { expect, test } from "vitest";
import { mayPrintSecret } from "./calls.ts";
import { WITHHELD } from "./data.ts";
import { maskCode, maskNotes } from "./literals.ts";
import { Masker, maskText } from "./mask.ts";

const ORDINARY = `Tests  12 passed (12)
  ✓ password reset sends an email (12 ms)
    rejects a bad password
 FAIL  src/auth/token.test.ts > token > refreshes silently
PASS src/password.test.js
--- PASS: TestPasswordReset (0.00s)
ok 3 - rejects a bad password
# pass 12
pass: 12, fail: 0
tests/test_auth.py::test_bad_password PASSED [ 50%]
test auth::tests::rejects_bad_token ... ok
SyntaxError: Unexpected token } in JSON at position 10
SyntaxError: Unexpected token 'export'
SyntaxError: Unexpected token: }
const token = await login(user);
ok  \tacme.io/app/internal/secrets\t0.003s
connect ECONNREFUSED 127.0.0.1:5432 in postgres@16.2 with sqlite3
    at verifyToken (/app/src/auth/token.ts:12:5)
src/user.ts(3,5): error TS2339: Property 'password' does not exist on type 'User'.
Error: DB_PASSWORD is not set
Error: Invalid password
tokens: 512
{"usage":{"input_tokens":512,"output_tokens":20},"session_id":"s1"}
   Compiling tokenizers v0.19.1
a1b2c3d Add the password reset page
commit 3f786850e387550fdab836ed7e6dc881de23001b
<li key={item.id}>
git@github.com:team/app.git http://localhost:3000/@vite/client
dist/assets/index-BxK3f9aQ.js   143.2 kB │ gzip: 46.1 kB
mkdir -p build && docker run -p 80:80 app
| name | size |
PWD=/home/me/app`;

test.each(ORDINARY.split("\n"))("%s stays, and so does the line below it", (line) => {
  expect(maskText(`${line}\n  next`)).toBe(`${line}\n  next`);
});

test("a value is withheld to its end, and no further", () => {
  expect(maskText("db:\n  password: |\n    one\n    two\n  port: 1\n")).toBe(`db:\n${WITHHELD}\n  port: 1\n`);
  expect(maskText("diff --git a/.env b/.env\n+A=1\ndiff --git a/b.js b/b.js\n+B=2")).toBe(
    `diff --git a/.env b/.env\n${WITHHELD}\ndiff --git a/b.js b/b.js\n+B=2`,
  );
});

test("the body of a key is masked though its first line was cut off", () => {
  const body = "q8Zr2LmX9vTb4KcW7nHs1YdF6gJp3QaE5uRi0oVxN8yBz2MkC4wLt7GhD9fSj1Pe\nk3Jx9Q==";
  expect(maskText(`${body}\ndone`)).toBe("****\n****\ndone");
});

test("an agent's later event does not show what its call to a secret printed", () => {
  const call = (id, command) => ({ content: [{ type: "tool_use", id, input: { command } }] });
  const result = (id, content) => ({ content: [{ type: "tool_result", tool_use_id: id, content }] });
  const events = [call("a", "printenv"), call("b", "ls"), result("a", "hunter2"), result("b", "app.js")];
  const lines = maskText(events.map((event) => JSON.stringify(event)).join("\n")).split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(events.with(2, result("a", WITHHELD)));
});

test("text gives the same result wherever it is cut into pieces", () => {
  const text = `${ORDINARY}\n\ntoken: |\r\n  one\nvalue: 1\nname: PASSWORD\nrun \\\n --password two\nend`;
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (places) => {
      const cuts = [0, ...places.sort((a, b) => a - b)];
      const masker = new Masker();
      const pieces = cuts.map((start, index) => masker.write(text.slice(start, cuts[index + 1])));
      expect(pieces.join("") + masker.end()).toBe(maskText(text));
    }),
    { seed: 12, numRuns: 30 },
  );
});

test("code that mentions a password stays whole, and one that is written into it is starred out", () => {
  const code = `function login(user: User, password: string) {
  const token = await sign(user, process.env.JWT_SECRET);
  if (password === user.password) return { token, key: "name", passwordError: "Wrong password" };
  if (token === "}") return withKeys(\`name: \${name}\`);
  headers.Authorization = \`Bearer \${token}\`;
}`;
  expect(maskCode(code, "login.ts")).toBe(code);
  expect(maskCode('+const apiKey: string = "abc";\n+env["DB_PASS"] = \'a b\'', "a.ts")).toBe(
    '+const apiKey: string = "****";\n+env["DB_PASS"] = \'****\'',
  );
  const settings = (value) =>
    `token: \${{ secrets.NPM }}\npassword: ${value}\nsecret: |\n  ${value}\nenv:\n- name: DB_PASS\n  value: ${value}\nurl: db://me:${value}@db`;
  expect(maskCode(settings("swordfish"), "ci.yml")).toBe(settings("****"));
  const notes = (value) =>
    `The password is compared with == in login.ts:12. I ran DB_PASS=${value} with token ${value}`;
  expect(maskNotes(notes("hunter2"))).toBe(notes("****"));
});

test.each([
  ...[" ", "a", "a.", "a-", "1", "://a:", ":a", "eyJ", '"', "<", "\\", "\\\n", "|", "-", "[", '{"a":'],
  ...[
    "token ",
    "token: ",
    'token="""',
    "token is ",
    "key ",
    "token: [\n",
    "value: 1\n",
    "diff --git b/",
    "login ",
  ],
])("a long run of %j takes no longer than its length calls for", (piece) => {
  const text = `password ${piece.repeat(200_000 / piece.length)}x`;
  const started = process.cpuUsage();
  for (const mask of [maskText, maskNotes, mayPrintSecret, (all) => maskCode(all, "a.yml")]) {
    mask(text);
    mask(text.slice("password ".length));
  }
  // Time that grew with the square of the length would be minutes.
  expect(process.cpuUsage(started).user / 1000).toBeLessThan(5000);
});
