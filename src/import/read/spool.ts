import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFile } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { diskIsLow, roomFor } from '../../store/disk-room.ts';
import { OWNER_ONLY_FILE } from '../../util/private-files.ts';

const append = promisify(writeFile);
const FLUSH_BYTES = 512 * 1024;

const cannotSpool = (error: unknown): UserError =>
  new UserError('UNAVAILABLE', `The store cannot be written (${messageOf(error)}). Nothing was imported.`);

/** A file's rows, kept on disk so that they can be read in any order. It has no name, so a crash leaves nothing. */
export class Spool {
  readonly #folder: string;
  readonly #fd: number;
  /** Where each row starts, and where the last one ends. */
  readonly #offsets = [0];
  #waiting: Buffer[] = [];
  #length = 0;
  #written = 0;

  constructor(folder: string) {
    this.#folder = folder;
    const path = join(folder, `.import-${randomUUID()}`);
    try {
      this.#fd = openSync(path, 'wx+', OWNER_ONLY_FILE);
      unlinkSync(path);
    } catch (error) {
      throw cannotSpool(error);
    }
  }

  /** Gives the row's number. It can be read after the next `flush`. */
  add(bytes: Buffer): number {
    this.#waiting.push(bytes);
    this.#length += bytes.length;
    return this.#offsets.push(this.#length) - 2;
  }

  get wantsFlush(): boolean {
    return this.#length - this.#written > FLUSH_BYTES;
  }

  async flush(): Promise<void> {
    const bytes = Buffer.concat(this.#waiting);
    this.#waiting = [];
    this.#written = this.#length;
    if (bytes.length > roomFor('forks', this.#folder)) throw diskIsLow('nothing was imported');
    await append(this.#fd, bytes).catch((error: unknown) => {
      throw cannotSpool(error);
    });
  }

  read(row: number): JsonObject {
    const [start = 0, end = 0] = this.#offsets.slice(row, row + 2);
    const bytes = Buffer.allocUnsafe(end - start);
    return JSON.parse(bytes.toString('utf8', 0, readSync(this.#fd, bytes, 0, bytes.length, start))) as JsonObject;
  }

  close(): void {
    closeSync(this.#fd);
  }
}
