import { schema } from "./frontmatter.generated.ts";

export interface Field {
  key: string;
  description: string;
  /** The agents that read the key. Absent for the keys of the specification. */
  readBy?: readonly string[];
  /** The agent reads it for its own purposes, so an author's similar key is no misspelling of it. */
  isInternal?: boolean;
  type: string | readonly string[];
  maxLength?: number;
}

/** Every known frontmatter key, from the schema. */
export const FIELDS: ReadonlyMap<string, Field> = new Map(
  Object.entries(schema.properties).map(([key, field]) => [key, { key, ...field }]),
);

export const SPEC_KEYS: readonly string[] = [...FIELDS.values()]
  .filter((field) => !field.readBy)
  .map(({ key }) => key);

export function isTextField(key: string): boolean {
  return FIELDS.get(key)?.type === "string";
}

/** The names of those agents that read a key outside the specification. */
export function readersOf(key: string, agents: readonly { id: string; name: string }[]): string[] {
  return agents.filter(({ id }) => FIELDS.get(key)?.readBy?.includes(id)).map(({ name }) => name);
}
