import { useEffect, useEffectEvent, useState } from 'react';

const KEYS_IN_SEARCH = new Set(['ArrowDown', 'ArrowUp', 'Enter']);

/** Shortcuts by `event.key`. In a field only Escape is one, and in the search box those that move through the list. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    const field = (event.target as Element).closest<HTMLElement>('input:not([type="checkbox"]), textarea, select');
    const reachesList = field?.matches('[type="search"]') && KEYS_IN_SEARCH.has(event.key) && !event.isComposing;
    if (field && !reachesList) return void (event.key === 'Escape' && field.blur());
    if (event.key === 'Enter' && (event.target as Element).closest('a, button, summary')) return;
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

/** The time, renewed at an interval if there is one. */
export function useNow(intervalMs: number | undefined): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (intervalMs === undefined) return;
    const timer = setInterval(() => setNow(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now;
}

/** The text, once it has stopped changing. */
export function useSettled(text: string, delayMs = 200): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), delayMs);
    return () => clearTimeout(timer);
  }, [text, delayMs]);
  return settled;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · ocdt`;
  }, [title]);
}

const remembered = new Map<string, unknown>();

/** State that is there again when the user returns to a view. */
export function useRemembered<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [, redraw] = useState({});
  const set = (value: Value): void => {
    remembered.set(key, value);
    redraw({});
  };
  return [remembered.has(key) ? (remembered.get(key) as Value) : initial, set];
}
