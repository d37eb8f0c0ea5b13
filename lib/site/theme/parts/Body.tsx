import useBrokenLinks from "@docusaurus/useBrokenLinks";
import useDocusaurusContext from "@docusaurus/useDocusaurusContext";
import CodeBlock from "@theme/CodeBlock";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import type { Rendered } from "../../model.ts";
import { Markup } from "./Markup.tsx";

/** Past this, colouring a block would stall the page. */
const LONGEST_COLOURED = 20_000;

/** Rendered Markdown. In the browser, the site's own code blocks take the place of the plain ones. */
export function Body({ html, headings }: Rendered): ReactNode {
  const brokenLinks = useBrokenLinks();
  for (const { id } of headings) brokenLinks.collectAnchor(id);
  const { prism } = useDocusaurusContext().siteConfig.themeConfig as {
    prism?: { magicComments?: unknown[] };
  };
  // Naming a line to mark, even none, stops the theme from swallowing comments such as `// highlight-start`.
  const metastring = prism?.magicComments?.length ? "{0}" : undefined;
  const container = useRef<HTMLDivElement>(null);
  const [blocks, setBlocks] = useState<ReactNode[]>([]);

  useEffect(() => {
    const portals = [...(container.current?.querySelectorAll<HTMLElement>(".cl-code") ?? [])].map(
      (block, at) => {
        const plain = block.querySelector(":scope > pre > code");
        const code = plain?.textContent ?? "";
        // A block that a rehype plugin has coloured or replaced stays as the plugin left it.
        if (!plain || plain.childElementCount > 0 || code.length > LONGEST_COLOURED) return null;
        const coloured = (
          <CodeBlock language={block.dataset.language ?? "text"} metastring={metastring}>
            {code}
          </CodeBlock>
        );
        return createPortal(coloured, block, at);
      },
    );
    setBlocks(portals);
  }, [html, metastring]);

  return (
    <>
      <Markup className="markdown cl-body" html={html} container={container} />
      {blocks}
    </>
  );
}
