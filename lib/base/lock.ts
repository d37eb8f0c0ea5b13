import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CrewLoopError, unlessMissing } from "./errors.ts";
import { inspectProcess, isStillRunning } from "./processes.ts";

/** An older server ends its claim with its port. */
const CLAIM = /^(\d+)(?:\.lock|-\d+)$/;
const LONGEST_PAUSE_MS = 50;
const QUIET_WAIT_MS = 1000;

interface Waiting {
  /** Two that start together see each other, so even a caller that would not wait must allow a moment. */
  timeoutMs?: number;
  /** Called once, when the wait is long enough to notice. */
  onWait?(holder: number): void;
  timeoutError(holder: number): CrewLoopError;
}

/**
 * A lock between processes. Each writes a claim file of its own and goes ahead only if it then sees no other.
 * So two never both go ahead, and clearing a dead process's claim cannot take away a living one's.
 */
export class ProcessLock {
  readonly #folder: string;
  readonly #prefix: string;

  constructor(folder: string, prefix: string = "") {
    this.#folder = folder;
    this.#prefix = prefix;
  }

  async acquire(waiting: Waiting): Promise<void> {
    for (const ms of this.#pauses(waiting)) await new Promise((resolve) => setTimeout(resolve, ms));
  }

  acquireSync(waiting: Waiting): void {
    for (const ms of this.#pauses(waiting)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  }

  release(): void {
    rmSync(this.pathOf(process.pid), { force: true });
  }

  /** The other process that holds the lock, if there is one. Changes nothing. */
  holder(): number | undefined {
    return this.#otherClaims().find(({ isLive }) => isLive)?.pid;
  }

  /** The holder may call this to share the lock, or to restore a deleted claim. */
  claim(pid: number = process.pid): void {
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(this.pathOf(pid), inspectProcess(pid)?.identity ?? "");
  }

  pathOf(pid: number): string {
    return join(this.#folder, `${this.#prefix}${pid}.lock`);
  }

  /** Tries until it has the lock, and yields how long to pause between tries. */
  *#pauses({ timeoutMs = 500, onWait, timeoutError }: Waiting): Generator<number> {
    const start = Date.now();
    for (let tries = 1; ; tries++) {
      // Those who wait only look, so that their claims do not keep each other out.
      const holder = (tries > 1 ? this.holder() : undefined) ?? this.#tryOnce();
      if (holder === undefined) return;
      if (Date.now() - start > timeoutMs) throw timeoutError(holder);
      if (Date.now() - start > QUIET_WAIT_MS) {
        onWait?.(holder);
        onWait = undefined;
      }
      yield Math.random() * Math.min(2 ** tries, LONGEST_PAUSE_MS);
    }
  }

  /** Takes the lock, or returns the process that is in the way. */
  #tryOnce(): number | undefined {
    this.claim();
    for (const { pid, path, isLive } of this.#otherClaims()) {
      if (isLive) {
        this.release();
        return pid;
      }
      rmSync(path, { force: true });
    }
    return undefined;
  }

  #otherClaims(): { pid: number; path: string; isLive: boolean }[] {
    return (unlessMissing(() => readdirSync(this.#folder)) ?? []).flatMap((name) => {
      const pid = name.startsWith(this.#prefix) && Number(CLAIM.exec(name.slice(this.#prefix.length))?.[1]);
      if (!pid || pid === process.pid) return [];
      const path = join(this.#folder, name);
      const isLive = unlessMissing(() =>
        isStillRunning(pid, statSync(path).mtimeMs, readFileSync(path, "utf8")),
      );
      return isLive === undefined ? [] : { pid, path, isLive };
    });
  }
}
