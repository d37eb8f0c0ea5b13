import type { ReactNode } from "react";
import type { LucideIcon } from "./icons.generated.ts";

interface Props {
  icon: LucideIcon;
  title: string;
  /** `h1` where this is the whole page. */
  heading?: "h1" | "h2";
  /** What to do about it. */
  children?: ReactNode;
}

/** Stands where there is nothing to show. */
export function Empty({ icon: Icon, title, heading: Heading = "h2", children }: Props): ReactNode {
  return (
    <div className="empty">
      <Icon size={26} />
      <Heading>{title}</Heading>
      {children}
    </div>
  );
}
