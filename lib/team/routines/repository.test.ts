import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeTree } from "../../base/file-tree.ts";
import { tempTree } from "../../testing/cli.ts";
import { serve } from "../../testing/routines/loopback.ts";
import { Remote } from "../../testing/routines/remote.ts";
import { Repository } from "./repository.ts";

test("a snapshot holds only what was edited, whatever the line endings, ignored files and submodules", async () => {
  const root = tempTree();
  const remote = new Remote(root, {
    "a.html": "<head>\n<title>A</title></head>\n",
    "run.bat": "a\nb\n",
    "dos.txt": "a\r\nb\r\n",
    "gone.txt": "",
  });
  writeTree(root, {
    "remote/.gitattributes": "*.bat text eol=crlf\n*.html text eol=crlf\n*.txt text\n",
    "remote/.gitignore": "*.log\n",
  });
  remote.git("add", ".gitattributes", ".gitignore");
  remote.git("update-index", "--add", "--cacheinfo", `160000,${remote.head("main")},library`);
  remote.git("commit", "--message=Settings");
  const { url, close } = await serve((call) => remote.respond(call));
  onTestFinished(close);
  const policy = { repository: "o/r", base_branch: "main", allowed_paths: ["a.html", "gone.txt"] };
  const repository = new Repository(join(root, "occurrence"), policy);

  const base = await repository.prepare({ url, token: "secret" });
  await expect(repository.snapshot(base, "Nothing")).rejects.toThrow("Nothing has changed");
  writeTree(repository.worktree, { "a.html": "<head>\r\n<title>B</title></head>\r\n", "build.log": "" });
  rmSync(join(repository.worktree, "gone.txt"));
  const { change_review } = await repository.snapshot(base, "Edit");
  expect(change_review.files.map(({ path, verdict }) => [path, verdict])).toEqual([
    ["a.html", "supported"],
    ["gone.txt", "requires_review"],
  ]);
});
