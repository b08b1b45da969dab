import type { Limits } from '../src/limits.ts';
import { invalidInput, UserError } from '../src/model/errors.ts';

export const DEFAULT_PAGE_SIZE = 50;

export interface PageArgs {
  first?: number | null;
  after?: string | null;
  last?: number | null;
  before?: string | null;
}

export interface Edge<T> {
  cursor: string;
  node: T;
}

/** Each part is worked out only if a query asks for it. */
export interface Page<T> {
  edges(): Promise<Edge<T>[]>;
  hasNextPage(): Promise<boolean>;
  hasPreviousPage(): Promise<boolean>;
  totalCount?(): Promise<number>;
}

export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work();
    return result;
  };
}

export function checkPageSize(size: unknown, name: string, { pageSize }: Limits): void {
  if (typeof size !== 'number' || (size >= 0 && size <= pageSize)) return;
  throw new UserError(
    size < 0 ? 'INVALID_INPUT' : 'TOO_LARGE',
    `${name}: a page holds from 0 to ${pageSize} items, not ${size}`,
    name,
  );
}

function windowOf({ first, last }: PageArgs): { size: number; backward: boolean } {
  if (first != null && last != null) throw invalidInput('last', 'give "first" or "last", not both');
  return { size: first ?? last ?? DEFAULT_PAGE_SIZE, backward: last != null };
}

export const badCursor = (name: string): UserError => invalidInput(name, 'that is not a cursor of this list');

export function numberCursor(cursor: string | null | undefined, name: string): number | undefined {
  if (cursor == null) return undefined;
  if (!/^\d{1,15}$/.test(cursor)) throw badCursor(name);
  return Number(cursor);
}

/** Pages a list that only ever grows at its end, so that a position is a stable cursor. */
export function offsetPage<T>(
  args: PageArgs,
  length: number,
  read: (start: number, end: number) => T[] | Promise<T[]>,
): Page<T> {
  const { size, backward } = windowOf(args);
  const high = Math.min(numberCursor(args.before, 'before') ?? length, length);
  const low = Math.min((numberCursor(args.after, 'after') ?? -1) + 1, high);
  const [start, end] = backward ? [Math.max(low, high - size), high] : [low, Math.min(high, low + size)];
  return {
    edges: once(async () => (await read(start, end)).map((node, at) => ({ cursor: String(start + at), node }))),
    hasNextPage: async () => end < length,
    hasPreviousPage: async () => start > 0,
    totalCount: async () => length,
  };
}

export const listPage = <T>(args: PageArgs, items: readonly T[]): Page<T> =>
  offsetPage(args, items.length, (start, end) => items.slice(start, end));

export interface KeyedList<T> {
  /** Up to `limit` items between the cursors: from the list's start, or in reverse from its end. */
  read(range: { after?: string; before?: string; backward: boolean; limit: number }): Promise<T[]>;
  cursorOf(item: T): string;
  /** Absent where counting would mean reading the whole list. */
  count?(): Promise<number>;
}

/** Pages a list by its items' keys, so that items which arrive meanwhile shift nothing. */
export function keyedPage<T>(args: PageArgs, list: KeyedList<T>): Page<T> {
  const { size, backward } = windowOf(args);
  const after = args.after ?? undefined;
  const before = args.before ?? undefined;
  const read = once(() => list.read({ after, before, backward, limit: size + 1 }));
  const hasMore = async (): Promise<boolean> => (await read()).length > size;
  return {
    edges: once(async () => {
      const edges = (await read()).slice(0, size).map((node) => ({ cursor: list.cursorOf(node), node }));
      return backward ? edges.reverse() : edges;
    }),
    hasNextPage: async () => before !== undefined || (!backward && hasMore()),
    hasPreviousPage: async () => after !== undefined || (backward && hasMore()),
    totalCount: list.count,
  };
}
