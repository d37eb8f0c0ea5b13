import { CrewLoopError } from "../../base/errors.ts";
import { type SchemaCheck, violations } from "../../base/schema.ts";
import { code } from "../../base/words.ts";
import { findCredentials } from "../../secrets/credentials.ts";

/** In a schema of calls, this starts the name of each one that is an agent's tool. */
export const TOOL_PREFIX = "crew_";

/** A schema whose properties are calls. On a tool that writes, `errorHint` says how to find out whether it did. */
export interface CallsSchema {
  definitions?: Record<string, object>;
  properties: Record<string, { description: string; readOnly?: boolean; errorHint?: string }>;
}

function* textsIn(value: unknown, path: string): Generator<[path: string, text: string]> {
  if (typeof value === "string") yield [path, value];
  else if (value && typeof value === "object")
    for (const [key, child] of Object.entries(value)) yield* textsIn(child, path ? `${path}.${key}` : key);
}

export function checkInput(check: SchemaCheck<unknown>, name: string, input: unknown): void {
  const [violation] = violations(check, { [name]: input ?? null });
  if (violation) throw new CrewLoopError(violation.message.replace(`${name}.`, ""), violation.help);
  for (const [path, text] of textsIn(input, "")) {
    // SQLite would be given only what comes before it.
    if (text.includes("\0")) {
      throw new CrewLoopError(`${code(path)} contains a NUL character.`, "Give plain text, saved as UTF-8.");
    }
  }
}

/** Whatever is stored, every later agent can read. */
export function refuseCredentials(input: unknown): void {
  for (const [path, text] of textsIn(input, "")) {
    const [credential] = findCredentials(text);
    if (credential) {
      throw new CrewLoopError(
        `Nothing was saved: ${code(path)} contains a credential (${credential.kind}).`,
        "Say where the credential is kept, and leave its value out.",
      );
    }
  }
}

/** Checks a person's request, whose handler must be among `handlers`. */
export function checkRequest(
  handlers: object,
  check: SchemaCheck<unknown>,
  name: string,
  input: unknown,
): void {
  if (!Object.hasOwn(handlers, name)) {
    throw new CrewLoopError(
      `The server does not support the request "${name}".`,
      "After an upgrade, restart it with `crewloop workspace stop`.",
    );
  }
  checkInput(check, name, input);
  refuseCredentials(input);
}
