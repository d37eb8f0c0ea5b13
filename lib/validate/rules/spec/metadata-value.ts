import { withKeys } from "../../example.ts";
import { defineRule } from "../../rule.ts";
import { describeWrongType, wrongTypes } from "../../wrong-type.ts";

export const rule = defineRule({
  id: "spec/metadata-value",
  severity: "info",
  strictSeverity: "error",
  summary: "A value under `metadata` is not text.",
  reason:
    "The specification allows only text there. Every tested agent accepts a number or a list, but `version: 1.10` is read as 1.1.",
  *skill(skill) {
    for (const violation of wrongTypes(skill)) {
      if (violation.path[0] !== "metadata" || violation.path.length === 1) continue;
      const problem = describeWrongType(skill, violation);
      // Some tools keep switches and lists here, and quotes would break them.
      const isNumber = /^"\d/.test(problem.fix?.text ?? "");
      yield isNumber ? problem : { span: problem.span, message: problem.message, help: violation.help };
    }
  },
  examples: () => [
    {
      title: "A version read as a number",
      files: withKeys("metadata:", "  version: 1.10"),
      findings: ["sort/SKILL.md:5"],
      fixed: withKeys("metadata:", '  version: "1.10"'),
    },
    { title: "A list", files: withKeys("metadata:", "  tags: [food, lists]"), findings: ["sort/SKILL.md:5"] },
    { title: "Text", files: withKeys("metadata:", '  version: "1.10"'), findings: [] },
  ],
});
