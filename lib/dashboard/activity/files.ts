import type { Entry } from "./model.ts";

export interface TouchedFile {
  path: string;
  reads: number;
  writes: number;
  refusals: number;
  latest: Entry;
}

/** The files that some calls named, in the order of their first mention. A call that failed touched nothing. */
export function filesOf(entries: readonly Entry[]): TouchedFile[] {
  const files = new Map<string, TouchedFile>();
  for (const entry of entries) {
    const { event, status } = entry;
    if (event.type !== "call" || status === "failed") continue;
    for (const use of ["reads", "writes"] as const) {
      for (const path of event[use] ?? []) {
        const file = files.get(path) ?? { path, reads: 0, writes: 0, refusals: 0, latest: entry };
        file[status === "refused" ? "refusals" : use]++;
        files.set(path, file);
      }
    }
  }
  return [...files.values()];
}
