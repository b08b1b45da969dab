import { inSeconds } from '../../src/client/amounts.ts';

export { count, dollars } from '../../src/client/amounts.ts';

const compactNumber = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const compact = (amount: number): string => compactNumber.format(amount).replace('K', 'k');

export function duration(ms: number | null | undefined): string {
  if (ms == null) return '';
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return inSeconds(ms);
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`;
}

/** A share from 0 to 1, for a person to read. */
export const percent = (share: number): string => (share > 0 && share < 0.005 ? '<1%' : `${Math.round(100 * share)}%`);

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { year: 'numeric', month: 'short', day: 'numeric' });
}

export const dateTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** `REUSE_RESULT` gives "Reuse result". */
export const words = (name: string): string => name.charAt(0) + name.slice(1).toLowerCase().replaceAll('_', ' ');

const MIN_CUT_PREVIEW_LENGTH = 70;

/** Marks a preview that was cut. A short one can be below `size` merely because its white space was collapsed. */
export const excerpt = (preview: string | null, size: number): string =>
  preview && preview.length >= MIN_CUT_PREVIEW_LENGTH && size > preview.length ? `${preview}…` : (preview ?? '');

/** A `provider/model` without its provider. */
export const modelName = (ref: string | null): string | undefined => ref?.replace(/^[^/]*\//, '');

export const titleOf = (run: { promptPreview: string | null }): string => run.promptPreview || '(no prompt)';

/** For lists that never reorder and whose items have no ids. */
export const keyed = <Item>(items: readonly Item[]): [number, Item][] => [...items.entries()];
