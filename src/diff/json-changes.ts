import { isRecord, own, toJson } from '../model/json.ts';
import { digest } from './digest.ts';
import { excerptsAtDifference, inline, shortened } from './excerpt.ts';
import type { JsonChange } from './types.ts';
import { finishNow, type Work } from './work.ts';

const MAX_CHANGES = 100;
const MAX_VALUE_LENGTH = 1000;
const MAX_KEY_LENGTH = 200;
/** Below this, a difference is reported for the subtree as a whole. */
const MAX_DEPTH = 32;
const DESCRIBED_CHANGES = 2;
const DESCRIBED_LENGTH = 48;

/** The first 100 values that differ. Long strings are cut down to their difference, and other large values to their size. */
export function jsonChanges(a: unknown, b: unknown): JsonChange[] {
  return finishNow(findJsonChanges(a, b));
}

export function* findJsonChanges(a: unknown, b: unknown): Work<JsonChange[]> {
  const changes: JsonChange[] = [];
  yield* collect(changes, '$', 0, a, b);
  return changes;
}

function* collect(changes: JsonChange[], path: string, depth: number, a: unknown, b: unknown): Work<void> {
  if (a === b) return;
  yield;
  if (a === undefined) {
    changes.push({ path, kind: 'added', b: shortened(b, MAX_VALUE_LENGTH) });
  } else if (b === undefined) {
    changes.push({ path, kind: 'removed', a: shortened(a, MAX_VALUE_LENGTH) });
  } else if (depth < MAX_DEPTH && Array.isArray(a) && Array.isArray(b)) {
    const tail = a.length === b.length ? 0 : yield* commonTailLength(a, b);
    const item = (list: unknown[], at: number): unknown => (at < list.length - tail ? (list[at] ?? null) : undefined);
    for (let at = 0; at < Math.max(a.length, b.length) - tail && changes.length < MAX_CHANGES; at += 1) {
      yield* collect(changes, `${path}[${at}]`, depth + 1, item(a, at), item(b, at));
    }
  } else if (depth < MAX_DEPTH && isRecord(a) && isRecord(b) && !(a instanceof Date || b instanceof Date)) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
      if (changes.length >= MAX_CHANGES) break;
      yield* collect(changes, path + segment(key), depth + 1, own(a, key), own(b, key));
    }
  } else if (!(yield* isEqual(a, b))) {
    const [shortA, shortB] = shortenedPair(a, b, MAX_VALUE_LENGTH);
    changes.push({ path, kind: 'changed', a: shortA, b: shortB });
  }
}

/** Leaving out the common end makes one inserted item one change. */
function* commonTailLength(a: unknown[], b: unknown[]): Work<number> {
  let length = 0;
  while (length < Math.min(a.length, b.length) && (yield* isEqual(a.at(-1 - length), b.at(-1 - length)))) {
    length += 1;
    yield;
  }
  return length;
}

function* isEqual(a: unknown, b: unknown): Work<boolean> {
  if (a === b || Object.is(a, b)) return true;
  return (typeof a === 'object' || typeof b === 'object') && (yield* digest(a)) === (yield* digest(b));
}

function segment(key: string): string {
  const short = String(shortened(key, MAX_KEY_LENGTH));
  return /^[A-Za-z_$][\w$]*$/.test(short) ? `.${short}` : `[${JSON.stringify(short)}]`;
}

function shortenedPair(a: unknown, b: unknown, length: number): [unknown, unknown] {
  return typeof a === 'string' && typeof b === 'string'
    ? excerptsAtDifference(a, b, length)
    : [shortened(a, length), shortened(b, length)];
}

function describeChange({ path, kind, a, b }: JsonChange): string {
  const [from, to] = shortenedPair(a, b, DESCRIBED_LENGTH).map((value) => inline(toJson(value)));
  const place = path === '$' ? '' : `${inline(path)}: `;
  if (kind === 'changed') return `${place}${from} → ${to}`;
  return `${place}${kind} ${kind === 'added' ? to : from}`;
}

/** One short line, such as `$.rows[0].total: 0 → 42`. */
export function describeChanges(changes: JsonChange[]): string {
  if (changes.length === 0) return 'no difference';
  const parts = changes.slice(0, DESCRIBED_CHANGES).map(describeChange);
  const rest = changes.length - parts.length;
  if (rest > 0) parts.push(`and ${changes.length >= MAX_CHANGES ? 'at least ' : ''}${rest} more`);
  return parts.join(', ');
}
