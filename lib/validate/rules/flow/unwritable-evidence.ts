import { code, list } from "../../../base/words.ts";
import { type Crew, giversOf } from "../../../crew/crew.ts";
import { matchesPath, powerForPath } from "../../../crew/powers.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { provableFlows } from "../../flow.ts";
import { defineRule } from "../../rule.ts";

const MAX_SAMPLES = 64;

export const rule = defineRule({
  id: "flow/unwritable-evidence",
  severity: "error",
  summary: "No role that gives a fact may write its evidence.",
  reason:
    "The guard would refuse the write, so the fact could never be gained, and every role that needs it would be refused too.",
  *collection(context) {
    for (const { crew, at } of provableFlows(context)) {
      for (const [fact, { file }] of Object.entries(crew.evidence ?? {})) {
        const givers = giversOf(crew, fact);
        // A supporting role and its caller share their powers while it is active.
        const held = givers
          .flatMap(({ name, calls, invokedBy }) => [name, ...calls, ...invokedBy])
          .flatMap((name) => crew.roles[name]?.may ?? []);
        const owners = samplePaths(crew, file).map((path) => powerForPath(crew, path));
        const [owner] = owners;
        if (givers.length === 0 || !owner || owners.some((power) => !power || held.includes(power.name)))
          continue;
        const names = list(
          givers.map(({ name }) => code(name)),
          "or",
        );
        yield {
          ...at(undefined, ["facts", fact, "evidence", "file"]),
          message: `The evidence for \`${fact}\` belongs to the power \`${owner.name}\`, which ${names} does not have.`,
          help: `Give ${names} a power that covers \`${file}\` and is listed before \`${owner.name}\`, or move the evidence.`,
        };
      }
    }
  },
  examples: () => [
    {
      title: "The taster may not write the note",
      files: kitchen({}, withEvidence("")),
      findings: ["references/crew.yaml:7"],
    },
    {
      title: "A power covers some of the files",
      files: kitchen(
        { taster: `may: [notes]\n${KITCHEN.taster}` },
        withEvidence('  notes: { write: ["notes/today/**"] }\n'),
      ),
      findings: [],
    },
  ],
});

function withEvidence(power: string): (crewFile: string) => string {
  const fact = '  tasted:\n    description: $1\n    evidence: { file: "notes/*/taste.txt" }';
  return (text) => text.replace(/ {2}tasted: (.*)/, fact).replace("powers:\n", `powers:\n${power}`);
}

/** Some paths that a glob matches: its own, and those where it overlaps a power's glob. */
function samplePaths({ powers }: Crew, glob: string): string[] {
  const own = samplesOf(glob);
  const overlaps = powers
    .flatMap(({ write }) => write.flatMap(samplesOf))
    .flatMap((other) => {
      const steps = other.split("/");
      const merge = (path: string): string[] => {
        const mine = path.split("/");
        const merged = mine.map((step, index) =>
          step.includes("_") && !steps[index]?.startsWith("_") ? (steps[index] ?? step) : step,
        );
        return [merged.join("/"), [...steps.slice(0, -1), mine.at(-1)].join("/")];
      };
      return [other, ...own.flatMap(merge)];
    });
  return [...own, ...overlaps].filter((path) => matchesPath(glob, path));
}

/** One path for each choice in braces, with `_` for a wildcard. */
function samplesOf(glob: string): string[] {
  let paths = [glob.replace(/\*+|\?/g, "_").replace(/\[(\w)[^\]]*\]/g, "$1")];
  const braces = /\{([^{}]*)\}/;
  while (paths.some((path) => braces.test(path))) {
    paths = paths
      .flatMap((path) =>
        (braces.exec(path)?.[1] ?? "").split(",").map((choice) => path.replace(braces, () => choice)),
      )
      .slice(0, MAX_SAMPLES);
  }
  return paths;
}
