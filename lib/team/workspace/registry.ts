import { CrewLoopError } from "../../base/errors.ts";
import { didYouMean } from "../../base/nearest.ts";
import type { SchemaCheck } from "../../base/schema.ts";
import { formatNumber } from "../../base/words.ts";
import { type Bearer, type Claim, checkClaim } from "./assignments.ts";
import { type CallsSchema, checkInput, refuseCredentials, type TOOL_PREFIX } from "./calls.ts";
import { WORKSPACE_LIMITS } from "./limits.ts";
import type { Workspace } from "./workspace.ts";

export interface ToolCall extends Workspace {
  claim: Claim;
  /** A handler starts in a transaction that has checked the claim. To write after an `await`, it needs another. */
  whileClaimed<Result>(work: () => Result): Result;
}

/** One handler for each tool in a schema, as the compiler makes sure. */
export type ToolHandlers<Calls> = {
  [Name in keyof Calls & `${typeof TOOL_PREFIX}${string}`]: (
    input: NonNullable<Calls[Name]>,
    call: ToolCall,
  ) => object | Promise<object>;
};

export interface Tool {
  name: string;
  writes: boolean;
  check: SchemaCheck<unknown>;
  run(input: unknown, call: ToolCall): object | Promise<object>;
}

export function defineTools<Calls>(
  schema: CallsSchema,
  check: SchemaCheck<Calls>,
  handlers: ToolHandlers<Calls>,
): Tool[] {
  return Object.entries(handlers as Record<string, Tool["run"]>).map(([name, run]) => ({
    name,
    writes: !schema.properties[name]?.readOnly,
    check,
    run,
  }));
}

/** The only way from an agent to the workspace's data. */
export class ToolRegistry {
  readonly #workspace: Workspace;
  readonly #tools: Map<string, Tool>;
  /** The calls of each assignment in the minute that began at `#minuteStart`. */
  readonly #calls = new Map<number, number>();
  #minuteStart = 0;

  constructor(workspace: Workspace, tools: readonly Tool[]) {
    this.#workspace = workspace;
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
  }

  async call(bearer: Bearer, name: string, input: unknown): Promise<object> {
    const { store } = this.#workspace;
    const whileClaimed = <Result>(work: (claim: Claim) => Result): Result =>
      store.transaction(() => work(checkClaim(store, bearer)));
    return whileClaimed((claim) => {
      this.#countCall(claim);
      const tool = this.#tools.get(name);
      if (!tool) {
        const help = `${didYouMean(name, [...this.#tools.keys()])}After an upgrade, the server must be restarted.`;
        throw new CrewLoopError(`There is no tool "${name}".`, help);
      }
      checkInput(tool.check, name, input);
      if (tool.writes) {
        refuseCredentials(input);
        this.#countWrite(claim);
      }
      return tool.run(input, { ...this.#workspace, claim, whileClaimed });
    });
  }

  #countCall({ assignment }: Claim): void {
    if (Math.abs(Date.now() - this.#minuteStart) >= 60_000) {
      this.#calls.clear();
      this.#minuteStart = Date.now();
    }
    const calls = (this.#calls.get(assignment) ?? 0) + 1;
    this.#calls.set(assignment, calls);
    if (calls > WORKSPACE_LIMITS.callsPerMinute) {
      throw new CrewLoopError(
        `This is over the limit of ${WORKSPACE_LIMITS.callsPerMinute} calls in a minute.`,
        "Nothing was done. Wait a minute.",
      );
    }
  }

  #countWrite({ assignment }: Claim): void {
    const { store } = this.#workspace;
    const sql = "SELECT 1 FROM assignments WHERE id = ? AND writes < ?";
    if (!store.get(sql, assignment, WORKSPACE_LIMITS.writes)) {
      throw new CrewLoopError(
        `This assignment has reached its limit of ${formatNumber(WORKSPACE_LIMITS.writes)} writes.`,
        "Stop, and say in your answer what is left to do.",
      );
    }
    store.run("UPDATE assignments SET writes = writes + 1 WHERE id = ?", assignment);
  }
}
