import { type ReactNode, useMemo, useState } from "react";
import { count } from "../../base/words.ts";
import { ArrowUp } from "../parts/icons.generated.ts";
import { List } from "../parts/List.tsx";
import type { Entry } from "./model.ts";
import { showEntry } from "./overlay.ts";

interface Props {
  label: string;
  /** Newest first. */
  entries: readonly Entry[];
  rowHeight: number;
  children(entry: Entry): ReactNode;
}

const keyOf = ({ order }: Entry): number => order;

/** New entries come in at the top, and are held back while the reader has scrolled away from it. */
export function EntryList({ label, entries, rowHeight, children }: Props): ReactNode {
  const [held, setHeld] = useState<readonly Entry[]>();
  const [returns, setReturns] = useState(0);
  const waiting = useMemo(() => {
    const newestHeld = held?.[0]?.order ?? Infinity;
    return entries.findLastIndex(({ order }) => order > newestHeld) + 1;
  }, [entries, held]);
  const backToTop = (): void => {
    setHeld(undefined);
    setReturns(returns + 1);
  };
  return (
    <>
      <List
        key={returns}
        label={label}
        items={held ?? entries}
        keyOf={keyOf}
        rowHeight={rowHeight}
        onOpen={showEntry}
        onScrolled={(isScrolled) => setHeld(isScrolled ? (held ?? entries) : undefined)}
      >
        {children}
      </List>
      {waiting > 0 && (
        <button type="button" className="button is-primary newer" onClick={backToTop}>
          <ArrowUp size={15} />
          {count(waiting, "new event")}
        </button>
      )}
    </>
  );
}
