import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type JsonObject, parseObject } from '../model/json.ts';

const NEWLINE = 0x0a;

const rowOf = (line: Buffer): JsonObject | undefined => parseObject(line.toString());

/** Follows a file of JSON lines that another program appends to. Each byte is read once. */
export class TranscriptTail {
  readonly path: string;
  /** How many lines so far were no JSON objects. */
  damagedLines = 0;
  #offset = 0;
  #inode: number | undefined;
  /** The start of a line whose end has not been written. */
  #partial: Buffer[] = [];

  constructor(path: string) {
    this.path = path;
  }

  /** Whether the file was cut or replaced since it was last read, so that a new tail has to start over. */
  async wasRewritten(): Promise<boolean> {
    const { size, ino } = await stat(this.path);
    this.#inode ??= ino;
    return ino !== this.#inode || size < this.#offset;
  }

  /** The rows that were added since the last call. Take them all, and never make two calls at once. */
  async *rows(): AsyncGenerator<JsonObject> {
    for await (const chunk of createReadStream(this.path, { start: this.#offset }) as AsyncIterable<Buffer>) {
      this.#offset += chunk.length;
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const line = Buffer.concat([...this.#partial.splice(0), chunk.subarray(start, end)]);
        start = end + 1;
        const row = rowOf(line);
        if (row) yield row;
        else if (line.length > 0) this.damagedLines += 1;
      }
      if (start < chunk.length) this.#partial.push(chunk.subarray(start));
    }
  }
}
