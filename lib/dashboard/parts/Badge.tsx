import type { ReactNode } from "react";

export type Tone = "plain" | "accent" | "warning" | "error";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}
