import type { Usage } from "../agents/streams.ts";
import { count } from "../base/words.ts";
import type { Caps } from "./caps.ts";

/** Thrown to end a run early. What is unfinished stays ready for the next run. */
export class Halt extends Error {}

/** An agent's last event carries both its spending and its answer, so it gets a moment to finish. */
const OVERSPEND_GRACE_MS = 2000;

/** What one run may still spend. */
export class Budget {
  readonly spent: Usage = { tokens: 0, dollars: 0 };
  readonly #caps: Caps;
  readonly #abortController = new AbortController();
  #iterations = 0;
  #overspent: string | undefined;

  constructor(caps: Caps, stopped: AbortSignal) {
    this.#caps = caps;
    const onStop = (): void => this.halt("It was asked to stop.");
    if (stopped.aborted) onStop();
    stopped.addEventListener("abort", onStop);
    const reason = `It reached its limit of ${count(caps.maxMinutes, "minute")} (--max-minutes).`;
    setTimeout(() => this.halt(reason), caps.maxMinutes * 60_000).unref();
  }

  /** Ends whatever is running. */
  get signal(): AbortSignal {
    return this.#abortController.signal;
  }

  get dollarsLeft(): number {
    return Math.max(this.#caps.maxCost - this.spent.dollars, 0.0001);
  }

  halt(reason: string): void {
    this.#abortController.abort(new Halt(reason));
  }

  /** Throws unless another agent may be started. */
  assertLeft(): void {
    this.signal.throwIfAborted();
    if (this.#overspent) throw new Halt(this.#overspent);
  }

  takeIteration(): void {
    const { maxIterations } = this.#caps;
    if (this.#iterations >= maxIterations)
      throw new Halt(`It reached its limit of ${count(maxIterations, "iteration")}.`);
    this.#iterations++;
  }

  /** Follows one agent's running totals. */
  meter(): (usage: Usage) => void {
    let counted: Usage = { tokens: 0, dollars: 0 };
    return ({ tokens, dollars }) => {
      this.spent.tokens += tokens - counted.tokens;
      this.spent.dollars += dollars - counted.dollars;
      counted = { tokens, dollars };
      if (this.#overspent) return;
      const { maxTokens, maxCost } = this.#caps;
      if (this.spent.tokens >= maxTokens) this.#overspend(`${count(maxTokens, "token")} (--max-tokens)`);
      else if (this.spent.dollars >= maxCost) this.#overspend(`$${maxCost} (--max-cost)`);
    };
  }

  #overspend(cap: string): void {
    const reason = `It reached its limit of ${cap}.`;
    this.#overspent = reason;
    setTimeout(() => this.halt(reason), OVERSPEND_GRACE_MS).unref();
  }
}
