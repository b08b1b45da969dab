import { type Change, diffLines, diffWordsWithSpace } from 'diff';
import type { TextDiff } from './types.ts';

const BLOCK = 4096;
const MAX_WORD = 80;
const MAX_LENGTH_BY_WORDS = 20_000;
const MAX_LENGTH_BY_LINES = 400_000;
/** The search is quadratic in this. A limit on time would make the answer depend on the machine's load. */
const BOUNDED = { maxEditLength: 300 };

export function commonPrefixLength(a: string, b: string): number {
  const limit = Math.min(a.length, b.length);
  let length = 0;
  while (length + BLOCK <= limit && a.slice(length, length + BLOCK) === b.slice(length, length + BLOCK))
    length += BLOCK;
  while (length < limit && a[length] === b[length]) length += 1;
  return length;
}

function commonSuffixLength(a: string, b: string): number {
  const limit = Math.min(a.length, b.length);
  const block = (text: string, fromEnd: number): string =>
    text.slice(text.length - fromEnd - BLOCK, text.length - fromEnd);
  let length = 0;
  while (length + BLOCK <= limit && block(a, length) === block(b, length)) length += BLOCK;
  while (length < limit && a.at(-1 - length) === b.at(-1 - length)) length += 1;
  return length;
}

export const splitsSurrogatePair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

/** Moves a cut in one direction until it is out of the word that it splits. */
function outOfWord(text: string, from: number, direction: 1 | -1): number {
  let at = from;
  while (Math.abs(at - from) < MAX_WORD && /\S/.test(text[direction === 1 ? at : at - 1] ?? '')) at += direction;
  return splitsSurrogatePair(text, at) ? at + direction : at;
}

function boundedChanges(a: string, b: string): Change[] | undefined {
  const length = a.length + b.length;
  const byWords = length <= MAX_LENGTH_BY_WORDS ? diffWordsWithSpace(a, b, BOUNDED) : undefined;
  return byWords ?? (length <= MAX_LENGTH_BY_LINES ? diffLines(a, b, BOUNDED) : undefined);
}

/** By words where that is cheap, else by lines, else as one replacement between the common start and end. */
export function textDiff(a: string, b: string): TextDiff {
  const hunks: TextDiff['hunks'] = [];
  const add = (kind: 'same' | 'added' | 'removed', text: string): void => {
    const last = hunks.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text) hunks.push({ kind, text });
  };
  if (a === b) {
    add('same', a);
    return { changed: false, hunks };
  }
  const start = outOfWord(a, commonPrefixLength(a, b), -1);
  const endA = outOfWord(a, a.length - commonSuffixLength(a.slice(start), b.slice(start)), 1);
  const middleA = a.slice(start, endA);
  const middleB = b.slice(start, b.length - (a.length - endA));
  add('same', a.slice(0, start));
  const changes = boundedChanges(middleA, middleB);
  for (const { added, removed, value } of changes ?? []) add(added ? 'added' : removed ? 'removed' : 'same', value);
  if (!changes) {
    add('removed', middleA);
    add('added', middleB);
  }
  add('same', a.slice(endA));
  return { changed: true, hunks };
}
