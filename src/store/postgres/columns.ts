import pg from 'pg';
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

const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;

/** A `text[]` in PostgreSQL's binary form. The driver's text form escapes every quote, which is slow for JSON. */
export function textArray(items: readonly (string | undefined)[]): Buffer {
  const size = items.reduce((total, item) => total + LENGTH_BYTES + Buffer.byteLength(item ?? ''), HEADER_BYTES);
  const bytes = Buffer.allocUnsafe(size);
  const header = { dimensions: 1, hasNulls: 1, type: pg.types.builtins.TEXT, length: items.length, firstIndex: 1 };
  let at = 0;
  for (const field of Object.values(header)) at = bytes.writeInt32BE(field, at);
  for (const item of items) {
    const length = item === undefined ? -1 : bytes.write(item, at + LENGTH_BYTES);
    at = bytes.writeInt32BE(length, at) + Math.max(0, length);
  }
  return bytes;
}
