import { type RefObject, type UIEvent, useLayoutEffect, useRef } from 'react';

/** How far the page was scrolled, by entry of the browser's history. */
const places = new Map<number, number>();

function currentEntry(): number {
  if (typeof history.state?.entry !== 'number') history.replaceState({ entry: Math.random() }, '');
  return history.state.entry;
}

interface Scroller {
  ref: RefObject<HTMLDivElement | null>;
  onScroll(event: UIEvent): void;
}

/**
 * For a page that scrolls. Once it is ready, it goes to where the user left it if they came by Back, and else to the
 * element with the id `target`.
 */
export function usePlace(isReady: boolean, target: string | undefined): Scroller {
  const ref = useRef<HTMLDivElement>(null);
  const placed = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (!isReady || !ref.current || placed.current === currentEntry()) return;
    placed.current = currentEntry();
    const place = places.get(placed.current);
    if (place !== undefined) ref.current.scrollTop = place;
    else if (target) document.getElementById(target)?.scrollIntoView({ block: 'start' });
  });
  const onScroll = ({ currentTarget }: UIEvent): void => {
    if (placed.current !== undefined && placed.current === history.state?.entry)
      places.set(placed.current, currentTarget.scrollTop);
  };
  return { ref, onScroll };
}
