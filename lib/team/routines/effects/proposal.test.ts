import { execFileSync } from "node:child_process";
import { existsSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { writeTree } from "../../../base/file-tree.ts";
import {
  branch,
  expectRefusal,
  moveBranch,
  rig,
  shareRig,
  world,
} from "../../../testing/routines/shared-rig.ts";
import { GITHUB_TOKEN, pageTitled } from "../../../testing/routines/world.ts";

shareRig();

describe("an upload", () => {
  beforeAll(() => rig.begin(), 60_000);

  test.each([
    ["a file outside the allowed paths", { "notes.txt": "x" }, "outside `allowed_paths`"],
    ["a dot file under a wildcard", { "site/.htaccess": "x" }, "outside `allowed_paths`"],
    ["a secret file", { "site/server.pem": "x" }, "holds secrets"],
    [
      "a credential",
      { "site/a.txt": `ghp_${"aZ3kQ9wLm7Xc2Vb8Nf5Rt1Yh6Jd4Gs0PuE7o"}` },
      "has a new credential",
    ],
    ["too many bytes", { "site/big.bin": "x".repeat(21 << 20) }, "the limit is 20,971,520"],
    [
      "too many files",
      Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`site/${n}.txt`, ""])),
      "201 files",
    ],
  ])("is refused with %s", async (_, files, words) => {
    writeTree(rig.worktree, files);
    await expectRefusal(() => rig.step("upload"), words);
    for (const path of Object.keys(files)) rmSync(join(rig.worktree, path));
  });

  test("is refused with a symlink", async () => {
    symlinkSync("../README.md", join(rig.worktree, "site/link.html"));
    await expectRefusal(() => rig.step("upload"), "not a regular file");
    rmSync(join(rig.worktree, "site/link.html"));
  });

  test("is refused with words that would close an issue", () =>
    expectRefusal(
      () => rig.call("upload_repository", { step_key: "closing", message: "Fixes #12" }),
      "close an issue",
    ));

  test("is refused when its branch exists", async () => {
    world.remote.git("branch", await branch(), "main");
    await expectRefusal(() => rig.step("upload"), "already exists");
  });

  test("does not move a branch that appears at the last moment", async () => {
    await rig.begin();
    const name = await branch();
    world.intercept = (_, carryOut, { url }) => {
      if (url.search.includes("receive-pack")) world.remote.git("branch", name, "main");
      return carryOut();
    };
    await expectRefusal(() => rig.step("upload"), "rejected");
    expect(world.remote.head(name)).toBe(world.remote.head("main"));
  });

  test("runs no hook or filter of the worktree's or the user's", async () => {
    await rig.begin({ allowed_paths: ["site/**", ".gitattributes"] }, [], {
      ".gitattributes": "* filter=mark\n",
      "site/café ü.txt": "é\r\n",
    });
    const [marker, hooks] = [join(rig.root, "ran"), join(rig.worktree, ".git/hooks")];
    const settings = `[filter "mark"]\nclean = echo > ${marker}\n[core]\nhooksPath = ${hooks}\nfsmonitor = echo > ${marker}\n`;
    writeTree(rig.root, { "home of Zoë/.gitconfig": settings });
    writeTree(hooks, { sample: "" });
    writeFileSync(join(rig.worktree, ".git/config"), settings, { flag: "a" });
    for (const hook of ["pre-push", "post-index-change", "reference-transaction"])
      writeFileSync(join(hooks, hook), `#!/bin/sh\necho > ${marker}\n`, { mode: 0o755 });
    expect((await rig.step("upload")).body.state).toBe("succeeded");
    expect(world.remote.git("cat-file", "-s", `${await branch()}:site/café ü.txt`)).toBe("4");
    expect(existsSync(marker)).toBe(false);
    execFileSync("git", ["add", "."], { cwd: rig.worktree, stdio: "ignore" });
    expect(existsSync(marker)).toBe(true);
  });

  test("goes on from its snapshot after a restart, whatever the worktree holds by then", async () => {
    await rig.begin();
    world.intercept = () => [503];
    const { status, body } = await rig.step("upload", "up");
    expect([status, body.state]).toEqual([202, "pending"]);
    await rig.restart("SIGKILL", () => {
      writeTree(rig.worktree, { "site/index.html": pageTitled("Later") });
      world.intercept = (_, carryOut) => carryOut();
    });
    expect((await rig.call("continue_upload", { step_key: "up" })).body.state).toBe("succeeded");
    expect(world.remote.head(await branch())).toBe(body.result.head_sha);
    const { after_blob } = body.result.change_review.files[0];
    expect(world.remote.git("rev-parse", `${body.result.head_sha}:site/index.html`)).toBe(after_blob);
  });
});

describe("the ledger", () => {
  beforeAll(() => rig.begin({}, ["upload"]), 60_000);

  test("gives the same effect for the same key and input, and status asks no provider", async () => {
    const seen = world.servers.github.seen.length;
    const [again, status] = [
      await rig.step("upload", "upload"),
      await rig.call("upload_status", { step_key: "upload" }),
    ];
    expect(again).toMatchObject({ status: 200, body: { state: "succeeded" } });
    expect(status).toEqual(again);
    expect(world.servers.github.seen).toHaveLength(seen);
  });

  test.each([
    [
      "the same key with other input",
      () => rig.call("upload_repository", { step_key: "upload", message: "Other" }),
      "was already used with different input",
    ],
    [
      "the same key for another tool",
      () => rig.step("draft_pr", "upload"),
      "was already used with different input",
    ],
    ["a second write under a new key", () => rig.step("upload"), "already has its `upload`"],
    ["a step whose forerunner is missing", () => rig.step("merge_pr"), "no `draft_pr` that succeeded"],
    [
      "a verdict from the agent",
      () => rig.call("merge_pr", { step_key: "a", change_review: "supported" }),
      "not a known key",
    ],
  ])("refuses %s", (_, act, words) => expectRefusal(act, words));

  test("refuses a draft once the branch has moved", async () => {
    moveBranch(await branch());
    await expectRefusal(() => rig.step("draft_pr"), "no longer holds the uploaded commit");
  });

  test("refuses a draft once the base has moved", async () => {
    moveBranch("main");
    await expectRefusal(() => rig.step("draft_pr"), "base branch has moved");
  });

  test("records a provider's refusal without the credential that it echoes", async () => {
    world.intercept = (write, carryOut) =>
      write ? [403, { message: `No access for ${GITHUB_TOKEN}` }] : carryOut();
    expect((await rig.step("draft_pr")).body.message).toContain("No access for ***");
  });

  test("makes one draft of calls that come at once", async () => {
    const before = world.github.pulls.length;
    const replies = await Promise.all([1, 2, 3].map(() => rig.step("draft_pr", "draft")));
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
    expect(world.github.pulls).toHaveLength(before + 1);
    expect(world.github.pulls[0]).toMatchObject({ draft: true, head: await branch(), base: "main" });
  });

  test("waits as long as a rate limit asks", async () => {
    world.intercept = () => [403, { message: "Slow down" }, { "retry-after": "120" }];
    const { body } = await rig.step("request_review");
    expect(body.state).toBe("pending");
    expect(Date.parse(body.poll_at) - Date.parse(body.created_at)).toBeGreaterThanOrEqual(120_000);
  });
});
