import { type BrokenRoleName, brokenRoleNames } from "../../../crew/names.ts";
import { KITCHEN, kitchen, supporting } from "../../crew-example.ts";
import { compiledFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

const WORDING: Record<Exclude<BrokenRoleName["fault"], "unknown">, [message: string, help: string]> = {
  "not-core": [
    "is a supporting role, but only a core role is allowed here",
    "Name a core role. A supporting role is reached through its own `invokedBy`.",
  ],
  "core-returns": [
    "is a core role, so it has no invoker to return to",
    "Hand off to a core role or to `done`, or make this a supporting role.",
  ],
  "core-is-called": [
    "is a core role, so it cannot be called",
    "Remove `invokedBy` and hand off to it, or make this a supporting role.",
  ],
  recursive: [
    "can end up calling itself",
    "Remove this caller. To get back to a role that called it, a supporting role uses `to: invoker`.",
  ],
  "always-in-run": [
    "is an `always` skill, so it is never a step of a run",
    "Remove this, or make it a core role. An `always` skill has no facts, powers or callers, and only points to entry roles.",
  ],
  "not-entry": [
    "is not an entry role, but an `always` skill points to it",
    "Add it to `entry` in the crew file, or remove this outcome.",
  ],
  reserved: ["is a reserved target, so no role can have that name", "Rename the skill."],
};

export const rule = defineRule({
  id: "flow/wrong-kind",
  severity: "error",
  summary:
    "A role is used in a way that its `kind` does not allow, or supporting roles call each other in a circle.",
  reason:
    "Core roles receive the work in a hand-off, and supporting roles are called and can return. A run that mixes the two has no defined next step.",
  *collection(context) {
    for (const { crew, source, at } of compiledFlows(context)) {
      if (source.crew) continue;
      for (const { name, owner, path, fault } of brokenRoleNames(crew)) {
        if (fault === "unknown") continue;
        const [message, help] = WORDING[fault];
        yield { ...at(owner, path), message: `\`${name}\` ${message}.`, help };
      }
    }
  },
  examples: () => [
    {
      title: "A core role that returns",
      files: kitchen({ waiter: KITCHEN.waiter.replace("done", "invoker") }),
      findings: ["skills/waiter/contract.yaml:5"],
    },
    {
      title: "A hand-off to a supporting role",
      files: kitchen({ baker: supporting("cook"), cook: KITCHEN.cook.replace("taster", "baker") }),
      findings: ["skills/cook/contract.yaml:4"],
    },
    {
      title: "Two supporting roles that call each other",
      files: kitchen({ baker: supporting("cook, miller"), miller: supporting("baker") }),
      findings: ["skills/baker/contract.yaml:2"],
    },
    {
      title: "An `always` skill with a power, which points past the entry",
      files: kitchen({ menu: KITCHEN.cook.replace("core", "always") }),
      findings: ["skills/menu/contract.yaml:2", "skills/menu/contract.yaml:4"],
    },
    {
      title: "A supporting role that is called",
      files: kitchen({ baker: supporting("cook") }),
      findings: [],
    },
  ],
});
