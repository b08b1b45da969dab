import { useKeys, useRemembered } from '../hooks.ts';
import { go } from '../route.ts';

/** Moves through a list of links by keyboard. It holds on to the link, so that rows may arrive above it. */
export function useCursor(listKey: string, links: readonly string[]): number {
  const [link, setLink] = useRemembered<string | undefined>(`cursor ${listKey}`, undefined);
  const current = link === undefined ? -1 : links.indexOf(link);
  const move = (by: number) => (): void => setLink(links[Math.max(0, current + by)] ?? link);
  useKeys({
    ArrowDown: move(1),
    j: move(1),
    ArrowUp: move(-1),
    k: move(-1),
    Enter: link && current >= 0 ? () => go(link) : undefined,
  });
  return current;
}
