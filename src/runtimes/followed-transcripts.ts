import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { JsonObject } from '../model/json.ts';
import { TranscriptTail } from './transcript-tail.ts';
import type { RuntimeTurn } from './turn.ts';

/** Each holds its conversation. One that was let go is read from its start again. */
const MAX_FOLLOWED = 32;
const POLL_MS = 50;

/** Makes turns of one file's rows. */
export interface RowReader {
  readonly turns: RuntimeTurn[];
  add(row: JsonObject): void;
}

export interface Reading<Reader> {
  /** Gives the file's path. It is asked until there is one. */
  find(): Promise<string | undefined>;
  /** Turns that began before this time are let go. */
  since: number;
  /** How long to wait for `isWhole`. */
  waitMs: number;
  isWhole(reader: Reader): boolean;
}

export interface Read<Reader> {
  reader: Reader;
  path: string;
  /** Some of the new lines were not JSON. */
  isDamaged: boolean;
}

interface Followed<Reader> {
  tail?: TranscriptTail;
  reader: Reader;
  /** A turn may end while the one before it is still being read. */
  queue: PQueue;
}

/** The transcripts of one runtime, as far as each was read. So a turn costs what it added to its file. */
export class FollowedTranscripts<Reader extends RowReader> {
  readonly #files = new LRUCache<string, Followed<Reader>>({ max: MAX_FOLLOWED });
  readonly #newReader: () => Reader;
  readonly #isOwnRow: (row: JsonObject) => boolean;

  constructor(newReader: () => Reader, isOwnRow: (row: JsonObject) => boolean = () => true) {
    this.#newReader = newReader;
    this.#isOwnRow = isOwnRow;
  }

  /** Reads what was added to the file that `key` stands for. Undefined if there is no such file. */
  read(key: string, reading: Reading<Reader>): Promise<Read<Reader> | undefined> {
    const file = this.#files.get(key) ?? { reader: this.#newReader(), queue: new PQueue({ concurrency: 1 }) };
    this.#files.set(key, file);
    return file.queue.add(() => this.#catchUp(file, reading));
  }

  async #catchUp(
    file: Followed<Reader>,
    { find, since, waitMs, isWhole }: Reading<Reader>,
  ): Promise<Read<Reader> | undefined> {
    const deadline = performance.now() + waitMs;
    if (await file.tail?.wasRewritten().catch(() => true)) file.tail = undefined;
    const damagedBefore = file.tail?.damagedLines ?? 0;
    for (; ; await sleep(POLL_MS)) {
      const isLastTry = performance.now() >= deadline;
      if (!file.tail) {
        const path = await find();
        file.tail = path === undefined ? undefined : new TranscriptTail(path);
        file.reader = this.#newReader();
      }
      const { tail, reader } = file;
      for await (const row of tail?.rows() ?? []) {
        if (this.#isOwnRow(row)) reader.add(row);
        if (reader.turns.length > 1 && (reader.turns[0]?.startedAt ?? 0) < since) reader.turns.shift();
      }
      if (isLastTry || isWhole(reader))
        return tail && { reader, path: tail.path, isDamaged: tail.damagedLines > damagedBefore };
    }
  }
}
