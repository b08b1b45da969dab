import { createContext, type ReactNode } from 'react';
import { keyed } from '../format.ts';

/** The text of the search that led here, and the `SearchField` in which it was found. */
export const Sought = createContext<{ text: string; field: string | null } | undefined>(undefined);

const MAX_MARKS = 200;

const patternOf = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');

const reveal = (mark: HTMLElement | null): void => mark?.scrollIntoView({ block: 'center' });

/** The text with its matches marked and the first one brought into sight, or undefined if it has none. */
export function withMatches(text: string, sought: string): ReactNode[] | undefined {
  // Arguments are shown as JSON, where quotes and backslashes are escaped.
  const pattern = new RegExp(`${patternOf(sought)}|${patternOf(JSON.stringify(sought).slice(1, -1))}`, 'giu');
  const pieces: ReactNode[] = [];
  let end = 0;
  for (const [key, match] of keyed([...text.matchAll(pattern).take(MAX_MARKS)])) {
    pieces.push(
      text.slice(end, match.index),
      <mark key={key} ref={key === 0 ? reveal : undefined}>
        {match[0]}
      </mark>,
    );
    end = match.index + match[0].length;
  }
  return pieces.length > 0 ? [...pieces, text.slice(end)] : undefined;
}
