import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useCallback, useId, useRef, useState } from "react";

interface Props<Item> {
  label: string;
  items: readonly Item[];
  keyOf(item: Item): string | number;
  /** A first guess, in pixels. Rows are measured once drawn. */
  rowHeight: number;
  selected?: Item;
  onOpen(item: Item): void;
  /** Hears whether the list has left its top. */
  onScrolled?(isScrolled: boolean): void;
  children(item: Item): ReactNode;
}

const PAGE_ROWS = 10;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
  End: Infinity,
  Home: -Infinity,
};

/** A list of any length that draws only the rows in view. It is one tab stop: arrows move, and Enter opens. */
export function List<Item>(props: Props<Item>): ReactNode {
  const { label, items, keyOf, rowHeight, selected, onOpen, onScrolled, children } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  // A key, so that the cursor stays on its row when others arrive above it.
  const [cursorKey, setCursorKey] = useState<string | number>();
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => keyOf(items[index] as Item), [items, keyOf]),
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  const rows = virtualizer.getVirtualItems();
  const cursor = rows.find(({ key }) => key === cursorKey)?.index ?? virtualizer.range?.startIndex ?? 0;

  const open = (item: Item): void => {
    setCursorKey(keyOf(item));
    onOpen(item);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    const index = Math.max(0, Math.min(items.length - 1, cursor + (step ?? 0)));
    const item = items[index];
    if (!item || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    setCursorKey(keyOf(item));
    if (step) virtualizer.scrollToIndex(index);
    else onOpen(item);
  };

  return (
    <div
      ref={scroller}
      className="list"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={rows.length > 0 ? `${id}-${cursor}` : undefined}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => onScrolled?.(currentTarget.scrollTop > 0)}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ key, index, start }) => {
          const item = items[index] as Item;
          return (
            // biome-ignore lint/a11y: the list holds the focus and takes the keys for its rows.
            <div
              key={key}
              id={`${id}-${index}`}
              ref={virtualizer.measureElement}
              data-index={index}
              className={index === cursor ? "is-cursor" : undefined}
              style={{ transform: `translateY(${start}px)` }}
              role="option"
              aria-selected={item === selected}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              onClick={() => open(item)}
            >
              {children(item)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
