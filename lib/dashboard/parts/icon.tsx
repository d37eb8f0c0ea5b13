import type { ReactNode, SVGProps } from "react";

export type LucideIcon = (props: { size?: number } & SVGProps<SVGSVGElement>) => ReactNode;

/** The component for one icon's shapes. Screen readers pass over it unless it has an `aria-label`. */
export function icon(shapes: string): LucideIcon {
  const markup = { __html: shapes };
  return ({ size = 24, ...props }) => (
    <svg
      viewBox="0 0 24 24"
      width={size}
      height={size}
      aria-hidden={props["aria-label"] ? undefined : true}
      {...props}
      dangerouslySetInnerHTML={markup}
    />
  );
}
