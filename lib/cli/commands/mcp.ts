import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "../../team/tools/mcp.ts";

/** The process lives on until the agent closes its input. */
export function run(): number {
  serveStdio(createMcpServer);
  return 0;
}
