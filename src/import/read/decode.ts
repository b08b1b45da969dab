import { inMib } from '../../client/amounts.ts';
import { tooLarge } from '../limits.ts';
import { CHUNK_BYTES, type Chunks, MAGIC_BYTES, unpack } from './unpack.ts';

export type ByteSource = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** The file's text as UTF-8, in small chunks, whichever way it was packed and encoded. */
export async function* decode(source: ByteSource, maxBytes: number): Chunks {
  const limit = `larger than the limit of ${inMib(maxBytes)}`;
  const sent = bounded(source, maxBytes, `The file is ${limit}`);
  const unpacked = bounded(byMagic(sent, unpack), maxBytes, `Unpacked, the file is ${limit}`);
  yield* byMagic(unpacked, toUtf8);
}

async function* bounded(source: ByteSource, maxBytes: number, complaint: string): Chunks {
  let bytes = 0;
  for await (const chunk of source) {
    bytes += chunk.byteLength;
    if (bytes > maxBytes) throw tooLarge(complaint);
    const buffer = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    for (let at = 0; at < buffer.length; at += CHUNK_BYTES) yield buffer.subarray(at, at + CHUNK_BYTES);
  }
}

/** Shows `convert` the first bytes, and gives it all of them to read. */
async function* byMagic(chunks: Chunks, convert: (magic: Buffer, chunks: Chunks) => Chunks): Chunks {
  let head = Buffer.alloc(0);
  while (head.length < MAGIC_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): Chunks {
    yield head;
    yield* chunks;
  }
  try {
    yield* convert(head, whole());
  } finally {
    // Not awaited: a sender that has gone quiet must not hold up a refusal.
    chunks.return().catch(() => {});
  }
}

async function* toUtf8([first, second]: Buffer, chunks: Chunks): Chunks {
  const little = first === 0xff && second === 0xfe;
  const big = first === 0xfe && second === 0xff;
  if (!little && !big) return yield* chunks;
  const decoder = new TextDecoder(little ? 'utf-16le' : 'utf-16be');
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}
