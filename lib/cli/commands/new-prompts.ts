import { cancel, intro, isCancel, multiselect, outro, select, text } from "@clack/prompts";
import { findCrew } from "../../crew/find.ts";
import { impliedKind, splicePoints } from "../../crew/scaffold.ts";
import { describeTarget, inFlowOrder } from "../../crew/wording.ts";
import type { Flags } from "./new.ts";

/** Asks for whatever the flags left open. Gives nothing if the author cancels. */
export async function ask(name: string, flags: Flags): Promise<Flags | undefined> {
  const { crew } = findCrew(flags.dir, flags.extends);
  const stop = (): undefined => void cancel("Nothing was written.");
  intro(`New skill: ${name}`);

  const description = await text({
    message: "What does it do, and when should an agent use it?",
    validate: (value) => (value?.trim() ? undefined : "Agents choose a skill by this text."),
  });
  if (isCancel(description)) return stop();

  const kind =
    impliedKind(flags) ??
    (await select({
      message: "What is it?",
      options: [
        { value: "plain" as const, label: "A plain skill", hint: "no contract" },
        {
          value: "core" as const,
          label: crew ? "A core role" : "The first role of a new crew",
          hint: "receives the work in a hand-off",
        },
        ...(crew
          ? [{ value: "supporting" as const, label: "A supporting role", hint: "is called by a core role" }]
          : []),
      ],
    }));
  if (isCancel(kind)) return stop();

  const answers: Flags = { ...flags, description, kind };
  if (crew && kind === "supporting" && !flags.invokedBy) {
    const options = inFlowOrder(crew).flatMap((role) => (role.kind === "core" ? { value: role.name } : []));
    const invokedBy = await multiselect({ message: "Which roles may call it?", options });
    if (isCancel(invokedBy)) return stop();
    answers.invokedBy = invokedBy;
  }
  if (crew && kind === "core" && !flags.after) {
    const options = splicePoints(crew).map(({ id, outcome }) => ({
      value: id,
      hint: `before ${describeTarget(outcome)}`,
    }));
    const after = await select({ message: "Which outcome leads to it?", options });
    if (isCancel(after)) return stop();
    answers.after = after;
  }
  outro("Writing the files.");
  return answers;
}
