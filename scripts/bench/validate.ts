import { pinnedCommand } from "../../lib/testing/agents/toolchain.ts";
import { skillSet } from "./skills.ts";
import { against, CLI, type Job, peakMemory, printTable, race, runJob, type Suite } from "./suite.ts";

export const validateJob = (folder: string): Job => ({
  args: [CLI, "validate", folder, "--format", "json"],
  cwd: folder,
});

export const suite: Suite = (bench) => {
  const [, peerScript = ""] = pinnedCommand("skill-check");
  const large = bench.folder ?? skillSet(bench, 2000);
  const sets = [
    { folder: skillSet(bench, 1), target: 0.4, rounds: 21 },
    { folder: skillSet(bench, 20), target: 0.4, rounds: 21 },
    { folder: large, target: 0.5, rounds: 7 },
  ];
  printTable(
    sets.map(({ folder, target, rounds }) => {
      const ours = validateJob(folder);
      const peer = {
        args: [peerScript, "check", folder, "--no-security-scan", "--no-installs", "--format", "json"],
        cwd: folder,
      };
      const [oursMs, peerMs] = race([ours, peer], rounds);
      return {
        Skills: JSON.parse(runJob(ours).stdout).skills,
        "CrewLoop ms": oursMs,
        "skill-check ms": peerMs,
        Ratio: against(oursMs / peerMs, target),
        "CrewLoop MB": peakMemory(ours, bench.scratch),
        "skill-check MB": peakMemory(peer, bench.scratch),
      };
    }),
  );

  const [usual, tenfold] = [
    validateJob(bench.folder ? skillSet(bench, 2000) : large),
    validateJob(skillSet(bench, 20_000)),
  ];
  const [usualMs, tenfoldMs] = race([usual, tenfold], 3);
  printTable([
    {
      "2,000 skills ms": usualMs,
      "20,000 skills ms": tenfoldMs,
      Ratio: against(tenfoldMs / usualMs, 11),
      "20,000 skills MB": peakMemory(tenfold, bench.scratch),
    },
  ]);
};
