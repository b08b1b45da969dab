import { hash as digest } from 'node:crypto';
import { constants, crc32, gzipSync, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { createPacer } from '../../../util/pacer.ts';
import type { StoredObject } from '../../file-store.ts';
import { gunzipAll } from '../content/codec.ts';

/** The values of the column `compressed`. A file in `pieces` has no data: it is its children, joined in order. */
export const ENCODING = { plain: 0, zstd: 1, gzip: 2, pieces: 3 } as const;
const MIN_GZIP_BYTES = 128;
/** Setting up a decoder takes longer than decoding a short file, and only gzip lets one call decode many. */
const MIN_ZSTD_BYTES = 8 * 1024;
const GZIP = { level: 4, chunkSize: 4096 };
const ZSTD = { params: { [constants.ZSTD_c_compressionLevel]: 3 } };

/** An object as it goes into the tables. */
export interface EncodedObject extends StoredObject {
  encoding: number;
}

export function compress(object: StoredObject): EncodedObject {
  const { data } = object;
  if (data.length < MIN_GZIP_BYTES) return { ...object, encoding: ENCODING.plain };
  const smaller =
    data.length < MIN_ZSTD_BYTES
      ? { data: gzipSync(data, GZIP), encoding: ENCODING.gzip }
      : { data: zstdCompressSync(data, ZSTD), encoding: ENCODING.zstd };
  return { ...object, ...(smaller.data.length < data.length ? smaller : { encoding: ENCODING.plain }) };
}

export const joinedFrom = (hash: string, pieces: readonly string[]): EncodedObject => ({
  hash,
  data: Buffer.alloc(0),
  children: pieces,
  encoding: ENCODING.pieces,
});

export interface ContentRow {
  compressed: number;
  crc: number;
  data: Uint8Array | null;
  /** Of a file in pieces. */
  pieces?: string | null;
}

/** Undefined for each that is missing or damaged. */
export async function decode(rows: readonly ContentRow[]): Promise<(Buffer | undefined)[]> {
  const pace = createPacer();
  const members = rows.flatMap(({ compressed, data }) => (compressed === ENCODING.gzip && data ? [data] : []));
  const gunzipped = (await gunzipAll(members)).values();
  const decoded: (Buffer | undefined)[] = [];
  for (const { compressed, crc, data } of rows) {
    if (data && compressed === ENCODING.gzip) decoded.push(gunzipped.next().value);
    else if (!data || (data.length > 0 && crc32(data) !== crc)) decoded.push(undefined);
    else if (compressed !== ENCODING.zstd) decoded.push(Buffer.from(data.buffer, data.byteOffset, data.length));
    else {
      decoded.push(zstdDecompressSync(data));
      await pace();
    }
  }
  return decoded;
}

const MIN_PIECE_BYTES = 8 * 1024;
const MAX_PIECE_BYTES = 64 * 1024;
/** One position in 8,192 has these 13 bits clear, so a piece has 16 KiB on average. */
const END_MASK = ~0 << 19;
/** With other numbers, new files would share no piece with those that are stored. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => digest('sha256', String(byte), 'buffer').readInt32BE());

export const isSplit = (data: Buffer): boolean => data.length > MAX_PIECE_BYTES;

/**
 * Content-defined chunking with a gear hash: the 32 bytes before a position alone decide whether a piece ends there.
 * So a change, even one that shifts the rest of the file, alters only the pieces around it.
 */
export function* piecesOf(data: Buffer): Generator<{ hash: string; data: Buffer }> {
  for (let start = 0, end = 0; start < data.length; start = end) {
    end = endOfPiece(data, start);
    const piece = data.subarray(start, end);
    yield { hash: `p${digest('sha256', piece, 'base64url').slice(0, 22)}`, data: piece };
  }
}

function endOfPiece(data: Buffer, start: number): number {
  const limit = Math.min(start + MAX_PIECE_BYTES, data.length);
  let rolling = 0;
  for (let at = start + MIN_PIECE_BYTES; at < limit; at += 1) {
    rolling = ((rolling << 1) + (GEAR[data[at] ?? 0] ?? 0)) | 0;
    if ((rolling & END_MASK) === 0) return at + 1;
  }
  return limit;
}
