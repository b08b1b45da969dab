import { type ErrorCode, isUserError, messageOf, UserError } from '../../src/model/errors.ts';
import { jsonOfConstant } from '../../src/model/json.ts';

type Path = (string | number)[];
type Callback = (...args: unknown[]) => unknown;
type Handle = Callback | AbortSignal;

/**
 * The arguments of a call to the other process. Functions and signals cannot be sent, so their places are listed
 * beside the data, where no recorded value can pass for one.
 */
export interface RemoteCall {
  id: number;
  args: unknown[];
  places: { path: Path; kind: 'function' | 'signal' }[];
  /** Large values whose JSON is at hand go as that, which is far quicker than copying them. */
  texts: { path: Path; json: string }[];
}

export type Outcome = { value: unknown } | { error: { message: string; code?: ErrorCode; field?: string } };

/** A copy that can be sent. Functions and signals are left out of it and shown to `found`, as is a constant's JSON. */
export function toData(value: unknown, found?: (part: Handle | string, path: Path) => void, path: Path = []): unknown {
  if (typeof value === 'function' || value instanceof AbortSignal) return void found?.(value as Handle, [...path]);
  if (typeof value === 'symbol') return undefined;
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  const json = found && jsonOfConstant(value);
  if (json) return void found(json, [...path]);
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

/** For the caller. `handles` has what belongs in each of the call's places. */
export function packCall(id: number, args: unknown[]): { call: RemoteCall; handles: Handle[] } {
  const places: RemoteCall['places'] = [];
  const handles: Handle[] = [];
  const texts: RemoteCall['texts'] = [];
  const data = toData(args, (part, path) => {
    if (typeof part === 'string') return void texts.push({ path, json: part });
    places.push({ path, kind: typeof part === 'function' ? 'function' : 'signal' });
    handles.push(part);
  });
  return { call: { id, args: data as unknown[], places, texts }, handles };
}

/** For the callee: the arguments, with a stand-in in each place. */
export function unpackCall(call: RemoteCall, standIn: (kind: string, index: number) => Handle): unknown[] {
  type Holder = Record<string | number, unknown>;
  const put = (path: Path, value: unknown): void => {
    const holder = path.slice(0, -1).reduce<unknown>((outer, key) => (outer as Holder)[key], call.args);
    (holder as Holder)[path.at(-1) as string | number] = value;
  };
  for (const [index, { path, kind }] of call.places.entries()) put(path, standIn(kind, index));
  for (const { path, json } of call.texts) put(path, JSON.parse(json));
  return call.args;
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
