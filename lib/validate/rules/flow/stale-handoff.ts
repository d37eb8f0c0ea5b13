import { type StaleBlock, staleBlocks } from "../../../crew/generated-text.ts";
import { KITCHEN, kitchen } from "../../crew-example.ts";
import { skillText } from "../../example.ts";
import { provableFlows } from "../../flow.ts";
import { defineRule, type Example } from "../../rule.ts";

const RUN_FIX = "Run `crewloop validate --fix`.";
const WORDING: Record<StaleBlock["state"], [message: string, help: string]> = {
  stale: ["no longer matches the contracts", `${RUN_FIX} It rewrites everything between the markers.`],
  missing: ["is missing, so the agent is never told where to hand off", RUN_FIX],
  unpaired: [
    "does not have one opening marker and one closing marker",
    "Put the missing marker back or remove the extra one, then run `crewloop validate --fix`.",
  ],
};

export const rule = defineRule({
  id: "flow/stale-handoff",
  severity: "error",
  summary: "Generated text no longer matches the contracts.",
  reason:
    "Agents read the SKILL.md, not the contract, so the proofs apply only while the two agree. The same is true of the tables and the diagram that people read in the crew's README and references.",
  *collection(context) {
    for (const { crew, source } of provableFlows(context)) {
      for (const { file, block, state, span, edit } of staleBlocks(source, crew, context.collection.disk)) {
        const [message, help] = WORDING[state];
        yield { file, span, message: `The generated \`${block}\` block ${message}.`, help, fix: edit };
      }
    }
  },
  examples: (): Example[] => {
    const taster = KITCHEN.taster.replace("It tastes right", "It is delicious");
    const [TASTER, COOK] = ["skills/taster/SKILL.md", "skills/cook/SKILL.md"];
    return [
      {
        title: "The contract changed",
        files: { ...kitchen(), "skills/taster/contract.yaml": taster },
        findings: [`${TASTER}:6`],
        fixed: { [TASTER]: kitchen({ taster })[TASTER] ?? "" },
      },
      {
        title: "A closing marker was lost",
        files: { ...kitchen(), [COOK]: skillText("cook", "<!-- crewloop:contract -->\n\nMy own notes.") },
        findings: [`${COOK}:6`],
      },
      { title: "A valid crew", files: kitchen(), findings: [] },
    ];
  },
});
