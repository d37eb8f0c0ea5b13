import routineSchema from "../routines/routine-calls.schema.json" with { type: "json" };
import { type CallsSchema, TOOL_PREFIX } from "../workspace/calls.ts";
import workspaceSchema from "../workspace/workspace.schema.json" with { type: "json" };

/** Every schema that defines tools. The server has their handlers. */
const SCHEMAS: readonly CallsSchema[] = [workspaceSchema, routineSchema];

/** A tool as Pi and MCP are told of it. */
export interface ToolEntry {
  name: string;
  description: string;
  inputSchema: { type: "object" };
  isReadOnly: boolean;
  /** For a tool that writes: how to find out whether it did. */
  readBack?: string;
}

/** A schema that stands alone, with only standard keywords, as every model's API takes it. */
function standalone(schema: object, definitions: CallsSchema["definitions"]): ToolEntry["inputSchema"] {
  return JSON.parse(
    JSON.stringify(schema, (key, value) => {
      if (key === "errorHint") return undefined;
      if (!value?.$ref) return value;
      const { $ref, ...own } = value;
      return { ...definitions?.[$ref.split("/").at(-1)], ...own };
    }),
  );
}

export const CATALOGUE: readonly ToolEntry[] = SCHEMAS.flatMap(({ properties, definitions }) =>
  Object.entries(properties)
    .filter(([name]) => name.startsWith(TOOL_PREFIX))
    .map(([name, { description, readOnly = false, errorHint, ...input }]) => ({
      name,
      description,
      inputSchema: standalone(input, definitions),
      isReadOnly: readOnly,
      readBack: errorHint,
    })),
);
