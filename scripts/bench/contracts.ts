import { cpSync } from "node:fs";
import { join } from "node:path";
import { writeTree } from "../../lib/base/file-tree.ts";
import { generatedSkill, seeded } from "./skills.ts";
import { against, printTable, race, runJob, type Suite } from "./suite.ts";
import { validateJob } from "./validate.ts";

const FACTS = 50;

/** A valid crew: a chain of core roles with bounded ways back, and a supporting role for every fourth. */
function writeCrew(root: string, size: number): void {
  const random = seeded(size);
  const pick = (below: number): number => Math.floor(random() * below);
  const coreCount = size * 0.8;
  const facts = Array.from(
    { length: FACTS },
    (_, index) => `  fact-${index}: Stage ${index} is finished.\n`,
  ).join("");
  const powers = `  notes: { write: ["notes/**"] }\n  code: { write: ["**"], voids: [fact-${FACTS - 1}] }\n`;
  writeTree(root, {
    "references/crew.yaml": `version: 1\nname: large\nentry: [role-0]\nfacts:\n${facts}powers:\n${powers}`,
  });
  for (let index = 0; index < size; index++) {
    const next = index + 1 < coreCount ? `role-${index + 1}` : "done";
    const needs =
      index === 0 ? "" : `fact-${index === coreCount - 1 ? FACTS - 1 : pick(Math.min(index, FACTS - 1))}`;
    const gives = index === coreCount - 2 ? FACTS - 1 : index % (FACTS - 1);
    const core = `kind: core\nneeds: [${needs}]\nmay: [${index % 3 === 1 && next !== "done" ? "code" : "notes"}]\noutcomes:\n  pass: { to: ${next}, when: The stage is finished, gives: [fact-${gives}] }\n  fail: { to: role-${pick(index)}, when: An earlier stage was wrong, limit: 2 }\n`;
    const supporting = `kind: supporting\ninvokedBy: [role-${pick(coreCount)}, role-${pick(coreCount)}]\noutcomes:\n  reported: { to: invoker, when: The report is written }\n`;
    writeTree(join(root, "skills"), {
      ...generatedSkill(`role-${index}`, index, random),
      [`role-${index}/contract.yaml`]: index < coreCount ? core : supporting,
    });
  }
}

export const suite: Suite = ({ scratch }) => {
  const rows = [1000, 10_000].map((size) => {
    const [withContracts, without] = [join(scratch, `crew-${size}`), join(scratch, `plain-${size}`)];
    writeCrew(withContracts, size);
    const job = validateJob(withContracts);
    const { findings } = JSON.parse(runJob({ ...job, args: [...job.args, "--fix"] }).stdout) as {
      findings: { rule: string }[];
    };
    const broken = findings.find(({ rule }) => rule.startsWith("flow/"));
    if (broken) throw new Error(`The generated crew is not valid: ${JSON.stringify(broken)}`);
    cpSync(withContracts, without, { recursive: true, filter: (path) => !path.endsWith(".yaml") });
    const [provedMs, plainMs] = race([job, validateJob(without)], size > 1000 ? 1 : 9);
    return {
      Roles: size,
      Facts: FACTS,
      "With contracts ms": provedMs,
      "Without ms": plainMs,
      Ratio: against(provedMs / plainMs, 2),
    };
  });
  printTable(rows);
};
