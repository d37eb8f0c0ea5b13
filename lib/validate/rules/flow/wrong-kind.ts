import { type BrokenRoleName, brokenRoleNames } from "../../../crew/names.ts";
import { KITCHEN, kitchen, supporting } from "../../crew-example.ts";
import { compiledFlows } from "../../flow.ts";
import type { Rule } from "../../rule.ts";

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
  reserved: ["is a reserved target, so no role can have that name", "Rename the skill."],
};

export const rule: Rule = {
  id: "flow/wrong-kind",
  severity: "error",
  summary:
    "An entry, a caller or a named target is not a core role, or a core role is treated as a supporting one.",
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
      title: "A supporting role that is called",
      files: kitchen({ baker: supporting("cook") }),
      findings: [],
    },
  ],
};
