import { pipeline, Readable, type Transform } from 'node:stream';
import { createGunzip, createZstdDecompress } from 'node:zlib';
import { messageOf, systemCodeOf, UserError } from '../../model/errors.ts';

export type Chunks = AsyncGenerator<Buffer, void>;

export const CHUNK_BYTES = 64 * 1024;
export const MAGIC_BYTES = 4;

const ZSTD_FRAME = /^28b52ffd/;
const ZSTD_PADDING = /^5.2a4d18/;
const RUN_LENGTH_BLOCK = 1;

const damaged = (format: string, fault: string): UserError =>
  new UserError('INVALID_INPUT', `The ${format} file is damaged (${fault}). Nothing was imported.`);

/** Undoes gzip or zstd, going by the file's first bytes. */
export function unpack(magic: Buffer, chunks: Chunks): Chunks {
  const hex = magic.toString('hex', 0, MAGIC_BYTES);
  if (hex.startsWith('1f8b')) return through(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), 'gzip');
  return ZSTD_FRAME.test(hex) || ZSTD_PADDING.test(hex) ? unzstd(new ByteReader(chunks)) : chunks;
}

async function* through(chunks: Chunks, unpacker: Transform, format: string): Chunks {
  try {
    // The pipeline's errors reach the reader of its last stream.
    yield* pipeline(Readable.from(chunks, { objectMode: false }), unpacker, () => {});
  } catch (error) {
    throw /^Z(STD)?_/.test(systemCodeOf(error) ?? '') ? damaged(format, messageOf(error)) : error;
  }
}

class ByteReader {
  readonly #chunks: Chunks;
  #buffer: Buffer = Buffer.alloc(0);

  constructor(chunks: Chunks) {
    this.#chunks = chunks;
  }

  async has(length: number): Promise<boolean> {
    while (this.#buffer.length < length) {
      const next = await this.#chunks.next();
      if (next.done) return false;
      this.#buffer = Buffer.concat([this.#buffer, next.value]);
    }
    return true;
  }

  async take(length: number): Promise<Buffer> {
    if (!(await this.has(length))) throw damaged('zstd', 'unexpected end of file');
    const taken = this.#buffer.subarray(0, length);
    this.#buffer = this.#buffer.subarray(length);
    return taken;
  }
}

/** Node's decoder stops after one frame, and takes a file that is cut short for a whole one. So it is fed frame by frame. */
async function* unzstd(reader: ByteReader): Chunks {
  while (await reader.has(1)) {
    const magic = await reader.take(MAGIC_BYTES);
    if (ZSTD_FRAME.test(magic.toString('hex'))) {
      yield* through(frame(magic, reader), createZstdDecompress({ chunkSize: CHUNK_BYTES }), 'zstd');
    } else if (ZSTD_PADDING.test(magic.toString('hex'))) {
      const length = (await reader.take(4)).readUInt32LE();
      for (let left = length; left > 0; left -= CHUNK_BYTES) await reader.take(Math.min(left, CHUNK_BYTES));
      yield Buffer.alloc(0);
    } else throw damaged('zstd', 'stray bytes after a frame');
  }
}

/** The bytes of one frame, as RFC 8878 lays it out. */
async function* frame(magic: Buffer, reader: ByteReader): Chunks {
  const descriptor = await reader.take(1);
  const flags = descriptor.readUInt8();
  const isSingleSegment = (flags >> 5) & 1;
  const sizeBytes = flags >> 6 === 0 ? isSingleSegment : 1 << (flags >> 6);
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  yield Buffer.concat([magic, descriptor, await reader.take(1 - isSingleSegment + dictionaryBytes + sizeBytes)]);
  for (let isLast = false; !isLast; ) {
    const header = await reader.take(3);
    const bits = header.readUIntLE(0, 3);
    isLast = (bits & 1) === 1;
    const checksumBytes = isLast && flags & 4 ? 4 : 0;
    const length = ((bits >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : bits >> 3;
    yield Buffer.concat([header, await reader.take(length + checksumBytes)]);
  }
}
