/** Hooks are synchronous, so that an agent's plugin can call them anywhere. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
