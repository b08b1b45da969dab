/** What the arguments of a call to an unknown tool are for, as far as their keys tell. */
import { isRecord } from '../../model/json.ts';
import { wordSet, wordsOfName } from '../../util/words.ts';

export interface Leaf {
  /** Where it stands, such as `flights.0.date`. */
  path: string;
  /** The nearest key above it. */
  key: string;
  value: string | number | boolean | null;
}

const IDENTIFYING = wordSet('id ids key uid url uuid');
const PROSE = wordSet(
  'body caption comment content description message note notes reason subject summary text thought title',
);

const lastWordOf = (key: string): string => wordsOfName(key).at(-1) ?? '';

export const isIdKey = (key: string): boolean => IDENTIFYING.has(lastWordOf(key));
export const isProseKey = (key: string): boolean => PROSE.has(lastWordOf(key));

export function leavesOf(value: unknown, path = '', key = ''): Leaf[] {
  const below = (name: string | number): string => (path ? `${path}.${name}` : String(name));
  if (Array.isArray(value)) return value.flatMap((item, at) => leavesOf(item, below(at), key));
  if (isRecord(value)) return Object.entries(value).flatMap(([name, item]) => leavesOf(item, below(name), name));
  return value === undefined ? [] : [{ path, key, value: value as Leaf['value'] }];
}

export interface Difference {
  key: string;
  recorded: Leaf['value'] | undefined;
  asked: Leaf['value'] | undefined;
}

export function differencesOf(recorded: unknown, asked: unknown): Difference[] {
  const [old, now] = [recorded, asked].map((args) => new Map(leavesOf(args).map((leaf) => [leaf.path, leaf])));
  return [...new Map([...(old ?? []), ...(now ?? [])])]
    .map(([path, { key }]) => ({ key, recorded: old?.get(path)?.value, asked: now?.get(path)?.value }))
    .filter((difference) => difference.recorded !== difference.asked);
}
