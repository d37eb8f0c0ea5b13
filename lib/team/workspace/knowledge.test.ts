import { randomBytes } from "node:crypto";
import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempTree } from "../../testing/cli.ts";
import { testWorkspace } from "../../testing/workspace.ts";
import { WORKSPACE_LIMITS } from "./limits.ts";

async function withSource(tree) {
  const root = tempTree(tree);
  const { ask, assign } = await testWorkspace({ CREWLOOP_HOME: join(root, "docs/state") });
  const { call } = await assign();
  await expect(call("crew_knowledge_search", { query: "any" })).rejects.toThrow(
    "No source has been approved",
  );
  await ask("approveSource", { name: "docs", path: join(root, "docs") });
  return {
    root,
    ask,
    search: async (query) => (await call("crew_knowledge_search", { query })).items,
    read: (path, offset) => call("crew_knowledge_read", { source: "docs", path, offset }),
  };
}

test("a source is searched and read as it is saved, with credentials masked, until it is revoked", async () => {
  const long = `a${"😀".repeat(15_000)}`;
  const { root, ask, search, read } = await withSource({
    "docs/guide/refunds.md": "\ufeff# Refunds\r\n\r\nA café refund takes 五个工作日.\r\n",
    "docs/menu.md": `Cafe hours\nKey: ghp_${randomBytes(18).toString("hex")}\n`,
    "docs/long.txt": long,
  });
  const best = {
    source: "docs",
    path: "guide/refunds.md",
    line: 3,
    excerpt: "A café refund takes 五个工作日.",
  };
  expect(await search("CAFE refund")).toMatchObject([best, { path: "menu.md", line: 1 }]);
  expect(await search("工作日")).toEqual([best]);
  expect(await search("ghp")).toEqual([]);
  expect((await read("menu.md")).text).toBe(`Cafe hours\nKey: ${"*".repeat(40)}\n`);
  symlinkSync("menu.md", join(root, "docs/alias.md"));
  expect((await read("alias.md")).text).toContain("Cafe hours");

  const first = await read("long.txt");
  const second = await read("long.txt", first.next_offset);
  expect([first.text.isWellFormed(), first.text + second.text, second.next_offset]).toEqual([
    true,
    long,
    null,
  ]);

  await ask("revokeSource", { name: "docs" });
  await expect(read("menu.md")).rejects.toThrow('no approved source "docs"');
});

test("a file about the rare word comes before a long one that has every word", async () => {
  const { search } = await withSource({
    "docs/all.md": `How to rotate it. ${"Much else to say. ".repeat(500)}`,
    "docs/keys.md": "How to begin\nRotate the keys. Rotated keys expire.",
    "docs/tea.md": "How to make tea",
    "docs/rice.md": "How to cook rice",
    "docs/parts.md": "Show tomatoes",
  });
  const found = await search("how to rotate");
  expect(found[0]).toMatchObject({ path: "keys.md", line: 2 });
  expect(found.map(({ path }) => path)).not.toContain("parts.md");
});

test("nothing outside a source, hidden or secret is read or found", async () => {
  const closed = [
    ".env",
    "keys/id_rsa",
    "secrets.yaml",
    ".git/config",
    "node_modules/a/b.md",
    "state/note.md",
  ];
  const { root, search, read } = await withSource({
    ...Object.fromEntries(closed.map((path) => [`docs/${path}`, "private"])),
    "docs/binary.dat": "private\0",
    "docs/open.md": "public",
    "docs-private/open.md": "private",
  });
  symlinkSync("../docs-private/open.md", join(root, "docs/file.md"));
  symlinkSync("../docs-private", join(root, "docs/folder"));
  symlinkSync(".env", join(root, "docs/settings.md"));
  symlinkSync("loop", join(root, "docs/loop"));
  const outside = [
    "../docs-private/open.md",
    join(root, "docs-private/open.md"),
    "file.md",
    "folder/open.md",
  ];
  for (const path of [
    ...closed,
    ...outside,
    "settings.md",
    "state/server.json",
    "loop",
    "binary.dat",
    "keys",
    "",
  ]) {
    await expect(read(path)).rejects.toThrow("There is no readable file");
  }
  expect(await search("private public")).toMatchObject([{ path: "open.md" }]);

  renameSync(join(root, "docs"), join(root, "moved"));
  symlinkSync("docs-private", join(root, "docs"));
  await expect(read("open.md")).rejects.toThrow("There is no readable file");
  expect(await search("private")).toEqual([]);
});

test("a source must be a folder, within the limit", async () => {
  const { root, ask, search } = await withSource({ "docs/a.md": "a", "docs/b.md": "b" });
  await expect(ask("approveSource", { name: "file", path: join(root, "docs/a.md") })).rejects.toThrow(
    "not a folder",
  );
  await expect(ask("approveSource", { name: "docs", path: root })).rejects.toThrow("already");
  const real = { ...WORKSPACE_LIMITS };
  onTestFinished(() => void Object.assign(WORKSPACE_LIMITS, real));
  WORKSPACE_LIMITS.sourceEntries = 1;
  await expect(search("a")).rejects.toThrow("over the limit");
});
