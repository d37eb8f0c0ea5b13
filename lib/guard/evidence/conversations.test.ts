import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { writeTree } from "../../base/file-tree.ts";
import { Chat, guardedRepository, SPEC, shell } from "../../testing/guard.ts";
import { readConversation } from "../conversation.ts";
import { recentFaults } from "../health.ts";
import { folderPath } from "../store.ts";

const PATHS = ["a.js", "b.js", "c.js"];
const EDITS = [
  "echo N >> a.js",
  "echo N > c.js",
  "rm -f b.js",
  "cp a.js b.js",
  "echo N >> a.js; git add a.js; sed -i '$d' a.js",
];
const SHIPS = [
  "git add -A && git commit -m N",
  "git commit -m N",
  "git commit -am N && git push",
  "git push",
  "sh ~/format && git commit -am N",
];
const ROLES = [
  "crewloop-hub",
  "architect",
  "engineer",
  "reviewer",
  "shipper",
  "security-guard",
  "devops-specialist",
];

const act = (kind, values) => fc.constantFrom(...values).map((value) => [{ kind, value }]);
const loads = (names) =>
  fc.constant(
    names.split(" ").map((value) => ({ kind: /pass|fail/.test(value) ? "verdict" : "load", value })),
  );
const steps = fc.oneof(
  { weight: 2, arbitrary: act("load", ROLES) },
  { weight: 1, arbitrary: loads("reviewer pass shipper") },
  {
    weight: 4,
    arbitrary: fc
      .tuple(
        act("unseen", EDITS),
        loads("reviewer pass shipper"),
        fc.option(act("unseen", EDITS), { freq: 2 }),
        act("ship", SHIPS),
      )
      .map((parts) => parts.flatMap((part) => part ?? [])),
  },
  { weight: 1, arbitrary: loads("reviewer fail shipper") },
  { weight: 1, arbitrary: loads("engineer pass reviewer shipper") },
  { weight: 1, arbitrary: act("edit", EDITS) },
  { weight: 2, arbitrary: act("unseen", EDITS) },
  { weight: 4, arbitrary: act("ship", SHIPS) },
  { weight: 1, arbitrary: act("say", ["1", "yes", "Try again", "/shipper", "crewloop off", "crewloop on"]) },
);
const conversation = fc.array(fc.tuple(fc.constantFrom(0, 0, 0, 0, 1, 2), steps), {
  minLength: 14,
  maxLength: 14,
});

test("random conversations commit and push only content that was passed, unless the person overruled", () => {
  const { project, home } = guardedRepository({ ...SPEC, "a.js": "a\n", "b.js": "b\n" });
  writeTree(home, { format: "echo formatted >> a.js" });
  const onDisk = () =>
    PATHS.map((path) =>
      existsSync(join(project, path)) ? readFileSync(join(project, path), "utf8").trim() : "",
    );
  const tips = () => shell(project, "git rev-parse HEAD origin/main").split("\n");
  const inCommit = (commit) =>
    shell(
      project,
      PATHS.map((path) => `git show ${commit}:${path} 2>/dev/null`)
        .join("; echo =; ")
        .concat("; :"),
    )
      .split("=")
      .map((text) => text.trim());
  const counts = { shipped: 0, refused: 0 };
  let serial = 0;

  for (const turns of fc.sample(conversation, { seed: 15, numRuns: 10 })) {
    rmSync(join(folderPath("log"), ".."), { recursive: true, force: true });
    shell(project, "git add -A; git commit -qm next; git push -q");
    // A conversation, its subagent, and another conversation in the same work tree.
    const ids = [{ session_id: "one" }, { session_id: "one", agent_id: "child" }, { session_id: "two" }];
    const chats = ids.map((id) => new Chat(project, "claude", id));
    for (const chat of chats) chat.load("engineer");
    const overruled = new Set();
    const story: string[] = [];
    let passed: string[] | undefined;

    for (const [who, actions] of turns) {
      const [chat, { session_id: id, agent_id }] = [chats[who], ids[who]];
      const run = () => {
        const stored = readConversation("claude", id);
        return ((agent_id && stored.subagents[0]) || stored).standing?.run;
      };
      for (const { kind, value } of actions) {
        const text = value.replaceAll("N", String(serial++));
        story.push(`${who} as ${run()?.role}: ${kind} ${text}`);
        if (kind === "load") {
          const before = run()?.role;
          if (!chat.load(value) && before !== value && !agent_id) overruled.delete(id);
        }
        if (kind === "say") chat.say(value);
        if (value === "/shipper" && !agent_id) overruled.add(id);
        if (kind === "edit") chat.exec(text);
        if (kind === "unseen") shell(project, `${text}; :`);
        if (kind === "verdict" && !chat.verdict(value) && [run()?.role, run()?.caller].includes("reviewer"))
          passed = value === "pass" ? onDisk() : undefined;
        if (kind !== "ship") continue;
        const before = tips();
        if (chat.exec(text)) counts.refused++;
        // With no role, the crew is not in use.
        else if (run() && !overruled.has(id)) {
          for (const [index, tip] of tips().entries()) {
            if (tip === before[index]) continue;
            counts.shipped++;
            const old = inCommit(before[index]);
            for (const [file, content] of inCommit(tip).entries())
              if (content !== old[file]) expect(content, story.join("\n")).toBe(passed?.[file]);
          }
        }
      }
    }
  }
  expect(recentFaults()).toEqual([]);
  expect(Math.min(counts.shipped, counts.refused)).toBeGreaterThan(10);
}, 120_000);
