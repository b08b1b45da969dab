import { hashOf } from '../../recording/content.ts';

const MAX_LENGTH = 400;
/** A gateway's name is at the end of an id, and has to stay there. */
const KEPT_END = 80;

/**
 * Text as a column can hold and index it: with no NUL or lone surrogate, and of a bounded length. Different texts give
 * different labels, and most are their own. The exact text is in the row's document.
 */
export function labelOf(text: string): string {
  if (text.length <= MAX_LENGTH && text.isWellFormed() && !text.includes('\0')) return text;
  const clean = (part: string): string => part.toWellFormed().replaceAll('\0', '\ufffd');
  return `${clean(text.slice(0, MAX_LENGTH / 2))}#${hashOf(JSON.stringify(text))}#${clean(text.slice(-KEPT_END))}`;
}

export const labelOrNull = (value: unknown): string | null => (typeof value === 'string' ? labelOf(value) : null);
