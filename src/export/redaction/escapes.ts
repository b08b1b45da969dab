import type { Span } from './spans.ts';
import { countUpTo } from './spans.ts';

/** Tool Search quotes a result as JSON, which may itself quote a file of JSON that quotes more. */
const MAX_DEPTH = 4;

const HAS_ESCAPE = /\\(?:["\\/nrt]|u[\da-fA-F]{4})/;
const ESCAPE_OR_QUOTE = /\\(?:["\\/nrt]|u[\da-fA-F]{4})|"/g;

/** A text with some levels of JSON's escapes undone. */
export interface Reading {
  text: string;
  /** Where a span of this text lies in the original. */
  locate(span: Span): Span;
}

/** The text itself, then what it says with one level of escapes undone, and so on. */
export function* readingsOf(text: string): Generator<Reading> {
  let reading: Reading = { text, locate: (span) => span };
  yield reading;
  for (let depth = 0; depth < MAX_DEPTH && HAS_ESCAPE.test(reading.text); depth += 1) {
    reading = unescaped(reading);
    yield reading;
  }
}

/** A quote that is not escaped ends a string, so it becomes a line break: each string then reads like a file. */
function unescaped(outer: Reading): Reading {
  /** For each escape: where it ends in the new text, and how much shorter the text has become by then. */
  const ends: number[] = [];
  const shifts: number[] = [];
  const text = outer.text.replace(ESCAPE_OR_QUOTE, (found: string, index: number) => {
    if (found === '"') return '\n';
    const shift = shifts.at(-1) ?? 0;
    ends.push(index - shift + 1);
    shifts.push(shift + found.length - 1);
    return found === '\\n' ? '\n' : (JSON.parse(`"${found}"`) as string);
  });
  const inOuter = (index: number): number => index + (shifts[countUpTo(ends, index) - 1] ?? 0);
  return { text, locate: ([start, end]) => outer.locate([inOuter(start), inOuter(end)]) };
}
