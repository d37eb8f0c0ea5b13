import { type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import type { CrewView } from "../../server/protocol.ts";

interface Props {
  view: CrewView;
  role?: string;
  caller?: string;
  /** Otherwise a tall diagram scrolls, to leave room for the timeline. */
  isWhole: boolean;
}

/** A crew's diagram, with the active role lit. */
export function Flow({ view: { svg, css }, role, caller, isWhole }: Props): ReactNode {
  const frame = useRef<HTMLElement>(null);
  // `renderSvg` has escaped the crew's text. React writes the markup anew whenever this object changes.
  const markup = useMemo(() => ({ __html: svg }), [svg]);

  useLayoutEffect(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    return () => {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
    };
  }, [css]);

  useLayoutEffect(() => {
    const element = frame.current as HTMLElement;
    for (const node of element.querySelectorAll<SVGElement>("[data-node]")) {
      node.classList.toggle("is-caller", node.dataset.node === caller);
      node.classList.toggle("is-active", node.dataset.node === role);
    }
    const observer = new ResizeObserver(() => revealActive(element));
    observer.observe(element);
    return () => observer.disconnect();
  }, [markup, role, caller]);

  return (
    <section
      ref={frame}
      className={isWhole ? "flow is-whole" : "flow"}
      aria-label="The crew's flow"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
      tabIndex={0}
      dangerouslySetInnerHTML={markup}
    />
  );
}

const ROOM_BELOW = 48;

/** `scrollIntoView` would move the whole page as well. */
function revealActive(frame: Element): void {
  const node = frame.querySelector(".is-active")?.getBoundingClientRect();
  if (!node) return;
  const { x, width, bottom } = frame.getBoundingClientRect();
  frame.scrollBy(node.x + node.width / 2 - (x + width / 2), node.bottom + ROOM_BELOW - bottom);
}
