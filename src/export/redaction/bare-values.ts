// Where a value without quotes ends. A value that is hidden in part looks safe, so a doubt hides more.

import { matchAt } from './spans.ts';
import { looksRandom } from './values.ts';

/**
 * Up to a space, an escaped line break, or a quote that closes what the value stands in.
 * A backslash takes its character along, so that JSON around the value stays valid.
 */
const WORD = /(?:[^\s"'`\\]+|\\+[^\s"'nr\\]|\\*["'`](?=[^\s"'`,;:)\]}\\<>/.])){1,256}/y;
const NEXT_PARAMETER = /[&;,](?:amp;)?[A-Za-z_][\w.-]{0,40}=(?!=|$)|<\/\w/;
const PUNCTUATION = ',;)]}';
const SPACE = /[ \t]{1,8}/y;
/** A comment, an operator, another variable, or a remark in brackets. */
const END_OF_VALUE = /^(?:#|\/\/|&&?$|\|\|?$|;|\d?>|[\w.-]+=[^=]|\()/;
/** What follows `TOKEN=x` on a command line. */
const COMMAND =
  /^(?:--?[a-z]|[.~]{0,2}\/|(?:npm|npx|pnpm|yarn|node|bun|deno|python3?|uv|go|cargo|make|docker|psql|pg_dump|mysql|curl|git|gh|aws|bash|sh|sudo|openclaw|ocdt)$)/;
const SMALL_WORD = /^(?:the|an?|is|are|was|be|must|should|to|of|for|in|your|not|and|or|that|with|it|if)$/i;
const MAX_WORDS = 12;

export interface Word {
  text: string;
  end: number;
  /** Something other than a space ended it. */
  isLast: boolean;
}

/** With `isWholeLine`, as in an `.env` file, `&` and `;` never start another parameter. */
export function wordAt(text: string, start: number, isWholeLine = false): Word | undefined {
  const whole = matchAt(WORD, text, start)?.[0] ?? '';
  const cut = isWholeLine ? -1 : whole.search(NEXT_PARAMETER);
  let length = cut < 0 ? whole.length : cut;
  while (length > 0 && PUNCTUATION.includes(whole.charAt(length - 1)) && !closesItsOwn(whole, length)) length -= 1;
  return length > 0 ? { text: whole.slice(0, length), end: start + length, isLast: length < whole.length } : undefined;
}

function closesItsOwn(word: string, length: number): boolean {
  const opening = '([{'.charAt(')]}'.indexOf(word.charAt(length - 1)));
  return opening !== '' && word.slice(Math.max(0, length - 256), length).includes(opening);
}

/** The words after the first, up to the end of the line or to what is plainly no part of a value. */
export function wordsAfter(text: string, first: Word): Word[] {
  const words: Word[] = [];
  for (let last = first; !last.isLast && words.length < MAX_WORDS; ) {
    const space = matchAt(SPACE, text, last.end)?.[0];
    const next = space && wordAt(text, last.end + space.length, true);
    if (!next || END_OF_VALUE.test(next.text.slice(0, 64))) break;
    words.push(next);
    last = next;
  }
  return words;
}

export const isCommand = (words: Word[]): boolean => words.some(({ text }) => COMMAND.test(text));

export const isSentence = (words: Word[]): boolean =>
  words.some(({ text }) => SMALL_WORD.test(text)) && !words.some(({ text }) => looksRandom(text));

/** The last of the words that looks random, unless it is an argument of a command or stands in a sentence. */
export function lastRandom(words: Word[]): Word | undefined {
  const stop = words.findIndex((word) => isCommand([word]) || isSentence([word]));
  return words.slice(0, stop < 0 ? undefined : stop).findLast(({ text }) => looksRandom(text));
}

const REST_OF_LINE = /.{1,256}/y;

/** In a file, no sign ends a value if what follows it looks random, and is no comment, command or variable. */
export function pastRandomRest(text: string, end: number): number {
  const rest = matchAt(REST_OF_LINE, text, end)?.[0].trimEnd() ?? '';
  const isApart = /\s#|\w[=:] ?[^=]|&&|\|\||\\+["n]/.test(rest) || rest.split(' ').some((word) => COMMAND.test(word));
  return !isApart && looksRandom(rest) ? end + rest.length : end;
}
