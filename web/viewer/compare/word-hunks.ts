import { diffArrays } from 'diff';
import type { TextChangeFragment } from '../../generated/graphql.ts';

export type Hunk = TextChangeFragment['hunks'][number];

/** A number such as 1,284 is one word. So is each mark of JSON, which often has no white space at all. */
const wordsOf = (text: string): string[] => text.split(/(\s+|[{}[\]"])/).filter(Boolean);

/** Undefined if more than `maxEditLength` words differ: the search is quadratic in that. */
export function wordHunks(a: string, b: string, maxEditLength: number): Hunk[] | undefined {
  return diffArrays(wordsOf(a), wordsOf(b), { maxEditLength })?.map((piece) => ({
    kind: piece.added ? 'ADDED' : piece.removed ? 'REMOVED' : 'SAME',
    text: piece.value.join(''),
  }));
}
