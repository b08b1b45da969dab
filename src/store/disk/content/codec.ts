import { promisify } from 'node:util';
import {
  gunzip,
  gunzipSync,
  gzipSync,
  zstdCompress,
  zstdCompressSync,
  zstdDecompress,
  zstdDecompressSync,
} from 'node:zlib';
import { hashOf } from '../../../recording/content.ts';

/**
 * JSON text as it is stored: plain, gzip or zstd, by its length. Node takes longer to set up a decoder than to decode
 * a typical message. Gzip is there because one call decodes many of its members, which zstd's frames do not allow.
 */
export type Packed = string | Uint8Array;

/** Shorter text does not shrink. */
const MIN_GZIP_LENGTH = 256;
const MIN_ZSTD_LENGTH = 16 * 1024;
/** From here on, the work is worth moving off the thread. */
export const LARGE_LENGTH = 128 * 1024;
const LARGE_CHUNKS = { chunkSize: 256 * 1024 };
const GZIP = { level: 3, chunkSize: 2048 };
/** Twice as fast as a Buffer's `toString`. */
const UTF8 = new TextDecoder();

const gunzipAsync = promisify(gunzip);
const zstdCompressAsync = promisify(zstdCompress);
const zstdDecompressAsync = promisify(zstdDecompress);

export const isGzip = (data: unknown): boolean => data instanceof Uint8Array && data[0] === 0x1f;

export function pack(json: string): Packed {
  if (json.length < MIN_GZIP_LENGTH) return json;
  return json.length < MIN_ZSTD_LENGTH ? gzipSync(json, GZIP) : zstdCompressSync(json);
}

export const packLarge = (json: string): Promise<Packed> => zstdCompressAsync(json, LARGE_CHUNKS);

/** Undefined if the value is damaged. Plain text and zstd have no checksum of their own, so they are held to the hash. */
export async function unpack(hash: string, data: Packed): Promise<string | undefined> {
  if (typeof data !== 'string' && isGzip(data)) return (await unpackGzips([data]))[0];
  try {
    let text: string | Buffer;
    if (typeof data === 'string') text = data;
    else text = data.length < LARGE_LENGTH ? zstdDecompressSync(data) : await zstdDecompressAsync(data, LARGE_CHUNKS);
    return hashOf(text) === hash ? text.toString() : undefined;
  } catch {
    return undefined;
  }
}

/** The same, on this thread. */
export function unpackNow(hash: string, data: Packed): string | undefined {
  try {
    const decode = isGzip(data) ? gunzipSync : zstdDecompressSync;
    const text = typeof data === 'string' ? data : decode(data);
    return hashOf(text) === hash ? text.toString() : undefined;
  } catch {
    return undefined;
  }
}

export async function unpackGzips(members: readonly Uint8Array[]): Promise<(string | undefined)[]> {
  return (await gunzipAll(members)).map((data) => data && UTF8.decode(data));
}

/** Decodes them all in one go, off the thread if they are many. Undefined for each that is damaged. */
export async function gunzipAll(members: readonly Uint8Array[]): Promise<(Buffer | undefined)[]> {
  if (members.length === 0) return [];
  try {
    // A member ends with the length of its text.
    const lengths = members.map((member) =>
      new DataView(member.buffer, member.byteOffset).getUint32(member.length - 4, true),
    );
    const total = lengths.reduce((sum, length) => sum + length, 0);
    const [joined, options] = [Buffer.concat(members), { chunkSize: Math.min(total + 64, 1024 * 1024) }];
    const all = total < MIN_ZSTD_LENGTH * 2 ? gunzipSync(joined, options) : await gunzipAsync(joined, options);
    if (all.length !== total) throw new Error('A member is cut short.');
    let end = 0;
    return lengths.map((length) => {
      end += length;
      return all.subarray(end - length, end);
    });
  } catch {
    return members.length === 1
      ? [undefined]
      : (await Promise.all(members.map((member) => gunzipAll([member])))).flat();
  }
}
