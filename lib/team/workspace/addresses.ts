// Where people and agents find the workspace. Both ends bundle this file.

export const REQUESTS_PATH = "/api/workspace";
export const AGENT_ROOT = "/agent/tasks";
export const TOOLS_PATH = "/tools";
export const MODEL_PATH = "/model";

/** The name that `crewloop mcp` is registered under. */
export const MCP_NAME = "crewloop";
/** The Pi extension declares this flag, so a Pi without the extension refuses to start on an assignment. */
export const PI_FLAG = "crewloop-assignment";
