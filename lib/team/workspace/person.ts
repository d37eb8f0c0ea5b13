import { CrewLoopError } from "../../base/errors.ts";

/** An agent that tries a person's command is told to stop. One that sets out to get round this can: see the docs. */
export function refuseInAssignment(): void {
  if (!process.env.CREWLOOP_TOKEN) return;
  throw new CrewLoopError(
    "This command is for a person, and CREWLOOP_TOKEN shows that it runs in an agent's assignment.",
    "Use the crew_ tools, and leave decisions to a person with crew_task_checkpoint_propose.",
  );
}
