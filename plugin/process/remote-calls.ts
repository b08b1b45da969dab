import { type ErrorCode, isUserError, messageOf, UserError } from '../../src/model/errors.ts';

type Path = (string | number)[];
type Callback = (...args: unknown[]) => unknown;
type Live = Callback | AbortSignal;

/**
 * The arguments of a call to the other process. Functions and signals cannot be sent, so their places are listed
 * beside the data, where no recorded value can pass for one.
 */
export interface RemoteCall {
  id: number;
  args: unknown[];
  places: { path: Path; kind: 'function' | 'signal' }[];
}

export type Outcome = { value: unknown } | { error: { message: string; code?: ErrorCode; field?: string } };

/** A copy that can be sent. Functions and signals are left out of it, and shown to `found`. */
export function toData(value: unknown, found?: (live: Live, path: Path) => void, path: Path = []): unknown {
  if (typeof value === 'function' || value instanceof AbortSignal) return void found?.(value as Live, [...path]);
  if (typeof value === 'symbol') return undefined;
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  if ('toJSON' in value && typeof value.toJSON === 'function') return toData(value.toJSON());
  const copy = (item: unknown, key: string | number): unknown => {
    path.push(key);
    const data = toData(item, found, path);
    path.pop();
    return data;
  };
  if (Array.isArray(value)) return value.map(copy);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item, key)]));
}

/** For the caller. `lives` has what belongs in each of the call's places. */
export function packCall(id: number, args: unknown[]): { call: RemoteCall; lives: Live[] } {
  const places: RemoteCall['places'] = [];
  const lives: Live[] = [];
  const data = toData(args, (live, path) => {
    places.push({ path, kind: typeof live === 'function' ? 'function' : 'signal' });
    lives.push(live);
  });
  return { call: { id, args: data as unknown[], places }, lives };
}

/** For the callee: the arguments, with a stand-in in each place. */
export function unpackCall({ args, places }: RemoteCall, standIn: (kind: string, index: number) => Live): unknown[] {
  type Holder = Record<string | number, unknown>;
  for (const [index, { path, kind }] of places.entries()) {
    const holder = path.slice(0, -1).reduce<unknown>((value, key) => (value as Holder)[key], args);
    (holder as Holder)[path.at(-1) as string | number] = standIn(kind, index);
  }
  return args;
}

export async function outcomeOf(work: () => unknown): Promise<Outcome> {
  try {
    return { value: toData(await work()) };
  } catch (error) {
    const message = messageOf(error);
    return { error: isUserError(error) ? { message, code: error.code, field: error.field } : { message } };
  }
}

/** Gives the value, or throws the error. A UserError stays one. */
export function unwrap(outcome: Outcome): unknown {
  if (!('error' in outcome)) return outcome.value;
  const { message, code, field } = outcome.error;
  throw code ? new UserError(code, message, field) : new Error(message);
}
