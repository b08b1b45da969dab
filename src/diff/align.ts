import type { Work } from './work.ts';

/** An item of each list, or of one only. */
export type Row<T> = [a: T | undefined, b: T | undefined];

interface Keyed {
  key: string;
}

/** Zero for two items that must not share a row. */
type Likeness<T> = (a: T, b: T) => number;

/** Larger problems are split first, which bounds time and memory but can miss the best alignment. */
const MAX_CELLS = 1_200_000;

/** Lays two lists side by side, in order, so that the likeness of the rows is as great as it can be. */
export function* align<T extends Keyed>(a: T[], b: T[], likeness: Likeness<T>): Work<Row<T>[]> {
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  while (head < shorter && a[head]?.key === b[head]?.key) head += 1;
  let tail = 0;
  while (head + tail < shorter && a.at(-1 - tail)?.key === b.at(-1 - tail)?.key) tail += 1;
  const restA = a.slice(head, a.length - tail);
  const restB = b.slice(head, b.length - tail);
  const solve = restA.length * restB.length > MAX_CELLS ? alignHalves : alignExactly;
  return [
    ...a.slice(0, head).map((item, at): Row<T> => [item, b[at]]),
    ...(yield* solve(restA, restB, likeness)),
    ...a.slice(a.length - tail).map((item, at): Row<T> => [item, b[b.length - tail + at]]),
  ];
}

/** Cuts `a` in the middle, and `b` at the nearest place where the same item stands. */
function* alignHalves<T extends Keyed>(a: T[], b: T[], likeness: Likeness<T>): Work<Row<T>[]> {
  const cutA = a.length >> 1;
  const middle = b.length >> 1;
  let cutB: number | undefined;
  for (let distance = 0; cutB === undefined && distance < middle; distance += 1) {
    cutB = [middle - distance, middle + distance].find((at) => b[at]?.key === a[cutA]?.key);
  }
  cutB ??= middle;
  const first = yield* align(a.slice(0, cutA), b.slice(0, cutB), likeness);
  return first.concat(yield* align(a.slice(cutA), b.slice(cutB), likeness));
}

function* alignExactly<T>(a: T[], b: T[], likeness: Likeness<T>): Work<Row<T>[]> {
  const width = b.length + 1;
  const table = new Uint32Array((a.length + 1) * width);
  /** The greatest likeness that the lists can reach from these positions on. */
  const best = (i: number, j: number): number => table[i * width + j] ?? 0;
  const pairing = (i: number, j: number): number => {
    const gain = likeness(a[i] as T, b[j] as T);
    return gain > 0 ? gain + best(i + 1, j + 1) : -1;
  };
  const fillRow = (i: number): void => {
    for (let j = b.length - 1; j >= 0; j -= 1) {
      table[i * width + j] = Math.max(pairing(i, j), best(i + 1, j), best(i, j + 1));
    }
  };
  for (let i = a.length - 1; i >= 0; i -= 1) {
    fillRow(i);
    yield;
  }

  const rows: Row<T>[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (i < a.length && j < b.length && pairing(i, j) === best(i, j)) rows.push([a[i++], b[j++]]);
    else if (i < a.length && best(i + 1, j) === best(i, j)) rows.push([a[i++], undefined]);
    else rows.push([undefined, b[j++]]);
  }
  return rows;
}

/** Pairs items whose order means nothing: by the first key, then those left over by the next, and so on. */
export function matchUnordered<T>(a: readonly T[], b: readonly T[], keys: ((item: T) => string)[]): Row<T>[] {
  const partners = new Map<T, T>();
  const unmatched = new Set(b);
  for (const keyOf of keys) {
    const candidates = Map.groupBy(unmatched, keyOf);
    for (const item of a) {
      const partner = partners.has(item) ? undefined : candidates.get(keyOf(item))?.shift();
      if (partner === undefined) continue;
      partners.set(item, partner);
      unmatched.delete(partner);
    }
  }
  return [
    ...a.map((item): Row<T> => [item, partners.get(item)]),
    ...[...unmatched].map((item): Row<T> => [undefined, item]),
  ];
}
