import type { ReactNode } from "react";
import { useStore } from "../store.ts";
import { clock, formatAge } from "../time.ts";

/** "5 min ago", kept up to date. */
export function Age({ time }: { time: number }): ReactNode {
  return <time title={new Date(time).toLocaleString()}>{formatAge(useStore(clock).now - time)}</time>;
}
