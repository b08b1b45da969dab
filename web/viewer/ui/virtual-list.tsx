import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useLayoutEffect, useRef } from 'react';

interface Props<Item> {
  label: string;
  items: readonly Item[];
  rowHeight: number;
  keyOf(item: Item): string;
  /** The position to keep in sight, or -1. */
  current: number;
  /** Stays at the end as items come, unless the user has scrolled away. */
  follow?: boolean;
  footer?: ReactNode;
  /** A list with this name opens where it was last scrolled to. */
  placeKey?: string;
  /** Told which rows are in sight. */
  onSight?(range: [from: number, to: number]): void;
  children(item: Item, index: number): ReactNode;
}

const places = new Map<string | undefined, number>();

/** Draws only the rows that are in sight. */
export function VirtualList<Item>({
  label,
  items,
  rowHeight,
  keyOf,
  current,
  follow,
  footer,
  placeKey,
  onSight,
  children,
}: Props<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lastHeight = useRef(0);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
    initialOffset: places.get(placeKey),
    // So that the rows and what `onSight` changes are drawn in one pass.
    useFlushSync: false,
    scrollPaddingStart: rowHeight,
    scrollPaddingEnd: 3 * rowHeight,
    onChange: ({ range }) => range && onSight?.([range.startIndex, range.endIndex + 1]),
  });
  const height = items.length * rowHeight;

  // A list that opens at its old place must not jump to its old cursor.
  const lastShown = useRef(places.has(placeKey) ? current : -1);
  useEffect(() => {
    if (current >= 0 && current !== lastShown.current) virtualizer.scrollToIndex(current);
    lastShown.current = current;
  }, [current, virtualizer]);

  useLayoutEffect(() => {
    const element = scroller.current;
    const wasAtEnd = element && element.scrollTop + element.clientHeight >= lastHeight.current - rowHeight;
    if (follow && wasAtEnd) element.scrollTop = height;
    lastHeight.current = height;
  }, [follow, height, rowHeight]);

  return (
    <div
      className="virtual"
      ref={scroller}
      onScroll={({ currentTarget }) => placeKey && places.set(placeKey, currentTarget.scrollTop)}
    >
      <ol aria-label={label} style={{ height }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const item = items[index] as Item;
          return (
            <li
              key={keyOf(item)}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              style={{ height: rowHeight, top: start }}
            >
              {children(item, index)}
            </li>
          );
        })}
      </ol>
      {footer}
    </div>
  );
}
