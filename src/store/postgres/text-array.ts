import pg from 'pg';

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
