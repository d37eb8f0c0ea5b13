import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { version } from "../../base/package.ts";
import { MCP_NAME } from "../workspace/addresses.ts";
import { callTool } from "./call.ts";
import { CATALOGUE } from "./catalogue.ts";

/** The workspace checks every input itself, and explains a fault in the same words to every agent. */
const UNCHECKED: Parameters<typeof fromJsonSchema>[1] = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
};

export function createMcpServer(): McpServer {
  const server = new McpServer({ name: MCP_NAME, version });
  for (const tool of CATALOGUE) {
    const { name, description, inputSchema, isReadOnly } = tool;
    // No tool deletes anything, and every version of what is replaced is kept.
    const annotations = { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(
      name,
      { description, annotations, inputSchema: fromJsonSchema(inputSchema, UNCHECKED) },
      async (input, { mcpReq }) => ({ ...(await callTool(tool, input, mcpReq.signal)) }),
    );
  }
  return server;
}
