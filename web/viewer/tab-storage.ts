import { useSyncExternalStore } from 'react';
import { createStore } from './store.ts';

const PREFIX = 'ocdt:';
const values = new Map<string, unknown>();
const writes = createStore({});

/** What this tab keeps across a reload. It ends with the tab, since it can hold recorded text. */
export function kept<Value>(key: string): Value | undefined {
  if (!values.has(key)) values.set(key, JSON.parse(sessionStorage.getItem(PREFIX + key) ?? 'null') ?? undefined);
  return values.get(key) as Value | undefined;
}

export function keep(key: string, value: unknown): void {
  values.set(key, value);
  sessionStorage.removeItem(PREFIX + key);
  try {
    if (value !== undefined) sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // A value past the browser's quota lasts until the page is reloaded.
  }
  writes.set({});
}

export function forgetKept(): void {
  values.clear();
  sessionStorage.clear();
  writes.set({});
}

export const useKept = <Value>(key: string): Value | undefined =>
  useSyncExternalStore(writes.subscribe, () => kept<Value>(key));
