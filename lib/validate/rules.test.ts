import { expect, test } from "vitest";
import { rules } from "./rules/index.generated.ts";
import { testRule } from "./test-rule.ts";

test.each(rules)("$id gives the results of its examples", (rule) => {
  testRule(rule);
});

test("each rule's id is its path, from which the `RuleId` type is made", async () => {
  for (const rule of rules)
    expect((await import(`${import.meta.dirname}/rules/${rule.id}.ts`)).rule).toBe(rule);
});
