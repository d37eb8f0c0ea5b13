import { describe, expect, test } from "vitest";
import { Chat, loggedEvents, projectWithoutSpec } from "../testing/guard.ts";
import { recentFaults } from "./health.ts";

// A line is a prompt (>), a command ($), one that really runs (!), a write (+), or roles to load and verdicts.
const PLAN = `
  crewloop-hub architect
  $ git status --short && ls specs/changes specs/archive 2>/dev/null
  $ D=specs/changes/001-fix; mkdir -p "$D" && printf 'version: 1' > "$D/.spec.yaml"
  ! mkdir -p specs/changes/001-fix && touch specs/changes/001-fix/tasks.md`;
const BUILD = `
  + src/export.js
  $ npm test > /tmp/test.log 2>&1; rm -rf coverage dist; git diff --stat
  $ sed -i 's/\\[ \\]/[x]/' specs/changes/001-fix/tasks.md`;
const REVIEW = `
  $ git diff HEAD && git status && git log --oneline -5 && git branch --show-current
  $ npm test 2>&1 | tee test.log | tail -20; find . -name '*.log' -delete
  $ cd "$(mktemp -d)" && echo '{}' > input.json
  pass`;
const SHIP = `
  $ git switch -c fix/export
  $ npm version patch --no-git-tag-version --ignore-scripts
  $ mkdir -p specs/archive specs/living && mv specs/changes/001-fix specs/archive/
  + specs/living/export.md
  $ git add -- src/export.js package.json specs && git commit -m "fix(export): a > b; rm x" -- src specs
  $ git push -u origin HEAD && gh pr create --title "fix" --body "$(cat <<'END'\\nrm src/x > y\\nEND\\n)"`;
const CHANGE = `${PLAN}\nengineer${BUILD}\nreviewer${REVIEW}\nshipper${SHIP}`;

const DAYS = {
  "a change with every menu answered by a prompt": `
    > Export crashes with no orders
    crewloop-hub
    > 1
    ${PLAN.replace("crewloop-hub ", "")}
    engineer${BUILD}
    > yes
    reviewer
    + specs/changes/001-fix/tasks.md
    > 2
    engineer${BUILD}
    > yes
    reviewer${REVIEW}
    > Ship it
    shipper${SHIP}`,
  "a docs-only change": `
    ${PLAN}
    engineer docs-writer
    + README.md
    + docs/usage.md
    + specs/changes/001-fix/tasks.md
    reviewer pass shipper${SHIP}`,
  "advice on the docs, and then the change": `crewloop-hub docs-writer\n$ cat README.md\narchitect\n! mkdir -p specs/changes/1 && touch specs/changes/1/tasks.md\nengineer docs-writer\n+ README.md`,
  "a review alone, and then its fixes": `> Review my branch\nreviewer\n$ gh pr diff 12\n> Fix them\n${PLAN}\nengineer${BUILD}`,
  "two auditors in a row": `
    ${PLAN}
    engineer tester
    + test/export.test.js
    reviewer security-guard
    + specs/changes/001-fix/security.md
    accessibility-auditor
    + specs/changes/001-fix/accessibility.md
    pass shipper${SHIP}`,
  "two auditors with no reviewer before them": "security-guard accessibility-auditor",
  "a version bump": `
    ${PLAN}
    engineer reviewer pass shipper
    + package.json
    + packages/cli/Cargo.toml
    $ sed -i.bak 's/1.0.0/1.0.1/' package*.json
    $ jq '.version = "1.0.1"' package.json > /tmp/p.json && mv /tmp/p.json package.json
    $ git commit -am "chore: 1.0.1"`,
  "AFK mode, by way of the hub": `
    > AFK: add an export button
    crewloop-hub maintainer crewloop-hub architect schema-designer crewloop-hub architect
    ! mkdir -p specs/changes/001-fix && touch specs/changes/001-fix/tasks.md
    crewloop-hub designer frontend-architect crewloop-hub designer crewloop-hub engineer${BUILD}
    docs-writer
    + CHANGELOG.md
    crewloop-hub engineer crewloop-hub reviewer crewloop-hub engineer${BUILD}
    crewloop-hub reviewer security-guard crewloop-hub reviewer pass crewloop-hub shipper
    $ mv specs/archive/001-fix specs/changes/
    devops-specialist
    + .github/workflows/ci.yml
    crewloop-hub reviewer pass crewloop-hub shipper${SHIP}
    crewloop-hub`,
  "research and then unrelated work": `
    crewloop-hub researcher
    + specs/notes/queues.md
    > Thanks. Now rename that variable and commit
    + src/queue.js
    $ git commit -am rename`,
  "research alone and then unrelated work": "researcher\n> Now fix the typo\n+ src/queue.js",
  "a second task": `${CHANGE}\n> Next, add CSV\n${CHANGE}\n${CHANGE}`,
  "a second task before the first is shipped": `${PLAN}\nengineer reviewer\n> Leave that, and add CSV\n${CHANGE}`,
};

describe.each(["claude", "codex"])("in %s", (agent) => {
  test.each(Object.entries(DAYS))("%s meets no refusal", (_, day) => {
    const { project } = projectWithoutSpec({
      ".gitignore": "*.log\r\n\r\ncoverage/\r\ndist/\r\n",
      "package.json": "{}",
      "package-lock.json": "{}",
    });
    const chat = new Chat(project, agent);
    for (const line of day.trim().split(/\s*\n\s*/)) {
      const rest = line.slice(2).replaceAll("\\n", "\n");
      const acts = {
        ">": () => chat.say(rest),
        $: () => chat.run(rest),
        "+": () => chat.write(rest),
        "!": () => chat.exec(rest),
      };
      const act = acts[line.charAt(0)];
      expect(act ? act() : chat.load(...line.split(" ")), line).toBeUndefined();
      // The day passes because the guard follows it, not because the guard is off.
      if (!act && line !== "pass") expect(loggedEvents().at(-1)?.role).toBe(line.split(" ").at(-1));
    }
    expect(recentFaults()).toEqual([]);
  });
});
