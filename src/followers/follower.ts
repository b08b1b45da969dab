import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors.ts';
import type { ChangeFeed } from '../store/contracts/change-feed.ts';
import { backOffMs } from '../util/back-off.ts';
import type { Logger } from '../util/logger.ts';
import { replaceFile } from '../util/private-files.ts';

/** Lets a step's writes arrive together. */
const GATHER_MS = 50;
const BACK_OFF = { firstMs: 250, maxMs: 10_000 };

/** Where a follower takes the store's changes. It keeps its own cursor, in the same step as a delivery if it can. */
export interface Destination {
  /** The stored cursor. It is asked for at the start, and again after each failure. */
  resume(signal: AbortSignal): Promise<number>;
  /** Delivers the next changes after the cursor, stores the new cursor, and gives it. It must rise if there are any. */
  advance(cursor: number, signal: AbortSignal): Promise<number>;
  close?(): Promise<void>;
}

export interface FollowerStatus {
  /** How many of the store's changes have not been delivered. All of them, until the cursor is known. */
  behind: number;
  /** How long it has been since nothing was waiting. */
  lagMs: number;
  /** Why the last try failed, until one succeeds. */
  error: string | undefined;
}

export interface FollowerParts {
  /** Starts a sentence, such as "The mirror". */
  name: string;
  changes: ChangeFeed;
  destination: Destination;
  logger: Logger;
}

/** Reads the change feed from a stored cursor, for as long as the store is open. No write ever waits for it. */
export class Follower {
  readonly #parts: FollowerParts;
  readonly #stopping = new AbortController();
  readonly #stopListening: () => void;
  readonly #done: Promise<void>;
  #changed = Promise.withResolvers<void>();
  #cursor = 0;
  #behindSince: number | undefined = performance.now();
  #error: string | undefined;

  constructor(parts: FollowerParts) {
    this.#parts = parts;
    this.#stopListening = parts.changes.onChange(() => {
      this.#behindSince ??= performance.now();
      this.#changed.resolve();
    });
    this.#done = this.#run();
  }

  async status(): Promise<FollowerStatus> {
    const behind = Math.max(0, (await this.#parts.changes.latestSeq()) - this.#cursor);
    const lagMs = behind > 0 && this.#behindSince !== undefined ? Math.round(performance.now() - this.#behindSince) : 0;
    return { behind, lagMs, error: this.#error };
  }

  /** Stops at once. What is left is delivered after the next start. */
  async close(): Promise<void> {
    this.#stopListening();
    this.#stopping.abort();
    this.#changed.resolve();
    await Promise.all([this.#parts.destination.close?.(), this.#done]);
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 1; !signal.aborted; failures += 1) {
      try {
        await this.#follow(signal);
      } catch (error) {
        if (signal.aborted) return;
        if (this.#error === undefined) failures = 1;
        this.#report(messageOf(error));
        await sleep(backOffMs(failures, BACK_OFF), undefined, { signal, ref: false }).catch(() => {});
      }
    }
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const { changes, destination } = this.#parts;
    this.#cursor = await destination.resume(signal);
    while (!signal.aborted) {
      this.#changed = Promise.withResolvers();
      const askedAt = performance.now();
      const latest = await changes.latestSeq();
      const wasBehind = this.#cursor < latest;
      while (this.#cursor < latest && !signal.aborted) {
        this.#cursor = await destination.advance(this.#cursor, signal);
        this.#report(undefined);
      }
      this.#report(undefined);
      this.#behindSince = wasBehind ? askedAt : undefined;
      if (!wasBehind && !signal.aborted) await this.#changed.promise;
      await sleep(GATHER_MS, undefined, { signal, ref: false });
    }
  }

  #report(error: string | undefined): void {
    const { name, logger } = this.#parts;
    if (error === this.#error) return;
    if (error === undefined) logger.info(`${name} is working again.`);
    else logger.warn(`${name} is held up, and will try again: ${error}`);
    this.#error = error;
  }
}

/** A cursor in the store's own folder, for a destination that cannot keep one. */
export class CursorFile {
  readonly #path: string;

  constructor(storeDir: string, name: string) {
    this.#path = join(storeDir, '.store', `${name}.cursor`);
  }

  /** Undefined if none was written, or it is damaged. */
  read(): number | undefined {
    const text = existsSync(this.#path) ? readFileSync(this.#path, 'utf8') : '';
    return /^\d+\n$/.test(text) ? Number(text) : undefined;
  }

  write(cursor: number): void {
    replaceFile(this.#path, `${cursor}\n`);
  }
}
