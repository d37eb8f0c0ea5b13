import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { compileCrew } from "../crew/crew.ts";
import { tempTree } from "../testing/cli.ts";
import { bundledCrew, Chat, guardedProject, loggedEvents } from "../testing/guard.ts";
import { isObstacle, load } from "./active-role.ts";
import { setRole } from "./control.ts";
import { readConversation } from "./conversation.ts";

function chatAs(roles: string, files = {}, agent = "claude") {
  const { project, home } = guardedProject(files);
  const chat = new Chat(project, agent);
  expect(chat.load(...roles.split(" ").filter(Boolean))).toBeUndefined();
  return Object.assign(chat, {
    project,
    home,
    role: () => readConversation(agent as never, "chat")?.standing?.run.role,
  });
}

describe("powers", () => {
  test("with no role everything is allowed, and a skill that is no role changes nothing", () => {
    const chat = chatAs("pdf constructor other-plugin:reviewer");
    expect([chat.run("git commit"), chat.write("a.js"), chat.role()]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect([chat.load("crewloop:engineer", "pdf"), chat.role()]).toEqual([undefined, "engineer"]);
  });

  test("a role that was not installed does not count", () => {
    const chat = new Chat(guardedProject({}, bundledCrew, ["engineer"]).project);
    expect(chat.load("reviewer") ?? chat.write("a.js")).toBeUndefined();
  });

  test("the engineer cannot commit, and is told why and what comes next", () => {
    expect(chatAs("engineer").run("cd src && git -C . commit -m done")).toBe(
      "CrewLoop refused `git -C . commit -m done`: `engineer` may not commit, push, publish or otherwise change git. That is for `shipper`. " +
        "You may write in specs/; set the version; write code, tests or configuration; rebase or merge locally. " +
        "From here you may load `architect`, `docs-writer`, `reviewer` or `tester`. A new task starts at `crewloop-hub`. " +
        'Do not work around this. If the user wants it anyway, they can say "crewloop off".',
    );
  });

  test.each(["claude", "codex"])("the reviewer cannot edit code in %s", (agent) => {
    const chat = chatAs("reviewer", {}, agent);
    expect(chat.write("src/é.js")).toContain("refused writing `src/é.js`");
    expect(chat.run("echo x >> specs/../src/a.js")).toContain("`src/a.js`");
    expect(chat.run("git restore .")).toContain("may not write code");
    expect(chat.write("specs/changes/001/tasks.md")).toBeUndefined();
  });

  test("paths outside the project or ignored by git are free, unless git tracks them", () => {
    const chat = chatAs("reviewer", {
      ".gitignore": "*.out\r\n\r\nbuild/\r\n",
      "app/.gitignore": "local",
      "kept.out": "",
    });
    execFileSync("git", ["add", "-f", "kept.out"], { cwd: chat.project });
    for (const path of ["../x.js", "~/x.js", "a.out", "build/x.js", "app/local", ".git/MESSAGE", ":odd.out"])
      expect(chat.write(path), path).toBeUndefined();
    for (const path of ["kept.out", "local", "..x.js", "app/.gitignore/below"])
      expect(chat.write(path), path).toBeDefined();
  });

  test("a symlink is judged by where it leads", () => {
    const outside = tempTree();
    const chat = chatAs("reviewer", {
      "src/a.js": "",
      "specs/code": { symlink: "../src" },
      out: { symlink: outside },
    });
    symlinkSync(chat.project, join(outside, "alias"));
    expect(chat.write("specs/code/new.js")).toContain("`src/new.js`");
    expect(chat.write("out/x.js")).toBeUndefined();
    expect(new Chat(join(outside, "alias")).write("src/a.js")).toContain("`src/a.js`");
  });

  test("paths start at the project's root, wherever the agent stands", () => {
    const { project } = guardedProject({ "src/a.js": "", "trees/one/.git": "gitdir: elsewhere" });
    const below = new Chat(join(project, "src"));
    below.load("reviewer");
    expect(below.write("specs/x.md")).toContain("`src/specs/x.md`");
    expect(below.write("../specs/x.md")).toBeUndefined();
    expect(new Chat(tempTree()).write(join(project, "src/a.js"))).toBeDefined();
    const inWorktree = new Chat(join(project, "trees/one"));
    expect([inWorktree.write("specs/x.md"), inWorktree.write("a.js")]).toEqual([
      undefined,
      expect.stringContaining("`a.js`"),
    ]);
  });

  test("a supporting role has its caller's powers only if it can return", () => {
    expect(chatAs("engineer docs-writer").write("a.js")).toBeUndefined();
    expect(chatAs("crewloop-hub docs-writer").write("a.js")).toBeDefined();
    expect(chatAs("reviewer pass shipper devops-specialist").run("git commit")).toBeDefined();
  });

  test("under the unattended loop the guard only logs", () => {
    const chat = chatAs("");
    vi.stubEnv("CRAFT_ROLE", "engineer");
    expect(chat.load("engineer", "shipper", "reviewer") ?? chat.run("git commit")).toBeUndefined();
    expect(loggedEvents().at(-2)).toMatchObject({ role: "engineer", input: "git commit" });
  });
});

describe("hand-offs", () => {
  test.each([
    "engineer",
    "engineer crewloop-hub",
    "engineer crewloop-hub crewloop-hub",
    "engineer tester",
    "engineer crewloop-hub docs-writer crewloop-hub",
    "tester",
  ])("the shipper cannot follow %s", (roles) => {
    const chat = chatAs(roles);
    expect(chat.load("shipper")).toMatch(/`shipper`: `approval` is missing.*crewloop off/);
    expect(chat.role()).toBe(roles.split(" ").at(-1));
  });

  test("no sequence of loads reaches the shipper with code unreviewed", () => {
    const roles = fc.constantFrom(
      ...Object.keys(bundledCrew.roles),
      ...Array(4).fill(["crewloop-hub", "reviewer", "shipper", "engineer"]).flat(),
    );
    fc.assert(
      fc.property(fc.array(roles, { minLength: 60, maxLength: 120 }), (sequence) => {
        let standing = {
          crew: "crewloop",
          project: "/",
          run: { role: "engineer", facts: ["spec", "direction"], taken: {} },
        } as Parameters<typeof load>[1];
        let isReviewed = false;
        for (const role of sequence) {
          const next = load(bundledCrew, standing, role);
          if (isObstacle(next)) continue;
          standing = next;
          if (role === "reviewer") isReviewed = true;
          if (bundledCrew.roles[role]?.may.some((power) => power === "code" || power === "docs"))
            isReviewed = false;
          if (role === "shipper") expect(isReviewed).toBe(true);
        }
      }),
      { seed: 6, numRuns: 300 },
    );
  });

  test("a spent limit needs a prompt each time, also by way of the hub", () => {
    const chat = chatAs(`engineer ${"reviewer engineer ".repeat(3)}`);
    chat.say("Go on");
    expect(chat.load("reviewer", "engineer")).toContain("as often as its contract allows");
    expect(chat.load("crewloop-hub", "engineer")).toContain("as often as its contract allows");
    chat.load("reviewer");
    chat.say("One more round");
    expect(chat.load("engineer", "reviewer")).toBeUndefined();
    expect(chat.load("engineer")).toBeDefined();
    chat.use("AskUserQuestion", { questions: [] });
    expect(chat.load("engineer")).toBeUndefined();
  });

  test("a manual outcome needs a prompt, and of several outcomes only the shared facts are kept", () => {
    const when = "";
    const contracts = {
      front: { outcomes: { go: { to: "check", when } } },
      check: {
        outcomes: {
          pass: { to: "ship", when, gives: ["ok", "seen"] },
          skip: { to: "ship", when, gives: ["seen"] },
          drop: { to: "bin", when, manual: true },
        },
      },
      ship: { outcomes: { on: { to: "tell", when }, back: { to: "front", when, gives: ["shipped"] } } },
      tell: { needs: ["ok"], outcomes: { end: { to: "done", when } } },
      bin: { outcomes: { end: { to: "done", when } } },
    };
    const file = {
      version: 1,
      name: "small",
      entry: ["front"],
      facts: { ok: "It passed.", seen: "", shipped: "" },
    };
    const crew = compileCrew(
      file as never,
      new Map(
        Object.entries(contracts).map(([name, contract]) => [name, { kind: "core", ...contract } as never]),
      ),
    );
    const chat = new Chat(guardedProject({}, crew).project);
    expect(chat.load("check", "bin")).toContain("only the user may choose");
    expect(chat.load("ship", "tell")).toContain("It passed.");
    expect(chat.load("front", "check")).toBeUndefined();
    expect(readConversation("claude", "chat")?.standing?.run.facts).toEqual(["seen", "shipped"]);
    chat.say("Drop it");
    expect(chat.load("bin")).toBeUndefined();
  });
});

describe("prompts", () => {
  test.each([
    ["crewloop-hub", "Thanks", undefined],
    ["crewloop-hub maintainer", "Thanks", undefined],
    ["reviewer pass shipper devops-specialist", "Thanks", "devops-specialist"],
    ["engineer tester", "Just commit it", "tester"],
    ["engineer", "OK, CrewLoop  off. Commit it", undefined],
    ["engineer", "/reviewer crewloop off", undefined],
    ["engineer", "the crewloop offer", "engineer"],
    ["engineer", "/shipper please", "shipper"],
    ["engineer", "/crewloop:shipper", "shipper"],
    ["engineer", "/shipper/notes.md has it, as /shipper says", "engineer"],
    ["crewloop-hub", "<task-notification>done</task-notification>", "crewloop-hub"],
    ["", "/reviewer", "reviewer"],
  ])("after %j, %j leaves %s active", (roles, prompt, role) => {
    const chat = chatAs(roles);
    chat.say(prompt);
    expect(chat.role()).toBe(role);
  });

  test("Codex invokes a role anywhere in the prompt", () => {
    const chat = chatAs("engineer", {}, "codex");
    chat.say("Check $PATH, then use $shipper.");
    expect(chat.run("git commit")).toBeUndefined();
  });
});

describe("reading a SKILL.md", () => {
  const copy = (role: string) => `.agents/skills/${role}/SKILL.md`;

  test("loads an installed copy, also by its symlink's target, and a missing hand-off is refused", () => {
    const source = tempTree({ "engineer/SKILL.md": "" });
    const chat = chatAs("", {}, "codex");
    mkdirSync(join(chat.home, ".agents/skills"), { recursive: true });
    symlinkSync(join(source, "engineer"), join(chat.home, ".agents/skills/engineer"));
    chat.run(`cat '${source}/engineer/SKILL.md'`);
    expect(chat.role()).toBe("engineer");
    expect(chat.run(`cat ${copy("designer")}`)).toContain("no hand-off");
  });

  test("is no load for a source copy, a search, a survey or an agent with a skill tool", () => {
    const chat = chatAs("", {}, "codex");
    chat.run(`cat skills/reviewer/SKILL.md; grep -n may ${copy("reviewer")}`);
    chat.run(`cat ${copy("engineer")} ${copy("shipper")}`);
    new Chat(chat.project).use("Read", { file_path: copy("reviewer") });
    expect(loggedEvents().filter(({ role }) => role)).toEqual([]);
  });

  test("in order to edit it does not trap the author", () => {
    const chat = chatAs("", {}, "codex");
    chat.run(`cat ${copy("reviewer")}`);
    expect(chat.write(copy("reviewer")) ?? chat.run("git commit")).toBeUndefined();
    chat.load("engineer");
    chat.write("src/a.js");
    chat.run(`cat ${copy("reviewer")}`);
    expect([chat.write(copy("reviewer")), chat.role()]).toEqual([undefined, "engineer"]);
  });
});

test("a subagent starts from its parent's state and goes its own way, until the person releases both", () => {
  const chat = chatAs("engineer");
  const [first, second] = ["a", "b"].map((id) => new Chat(chat.project, "claude", { agent_id: id })) as [
    Chat,
    Chat,
  ];
  second.send("SubagentStart");
  expect(first.run("git commit")).toBeDefined();
  first.say("crewloop off");
  expect(first.load("reviewer") ?? first.write("a.js")).toContain("`reviewer` may not");
  expect(chat.write("a.js") ?? chat.load("reviewer") ?? second.write("a.js")).toBeUndefined();
  chat.say("crewloop off");
  expect(first.write("a.js")).toBeUndefined();
});

test("a person may set and release the role from outside", () => {
  const chat = chatAs("engineer");
  setRole("claude", "chat", "shipper");
  expect([chat.run("git commit"), chat.write("a.js")]).toEqual([undefined, expect.any(String)]);
  setRole("claude", "chat", undefined);
  expect(loggedEvents().at(-1)).toMatchObject({ type: "role", from: "shipper", by: "person" });
  expect(chat.write("a.js")).toBeUndefined();
  expect(() => setRole("claude", "chat", "shiper")).toThrow('No role "shiper"');
  expect(() => setRole("claude", "../other", "shipper")).toThrow("There is no claude conversation");
});
