import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { messageOf, UserError } from '../../../model/errors.ts';
import { markStored } from '../../../recording/content.ts';
import type { Write, WriteSink } from '../../../recording/write.ts';
import type { StoreStatus } from '../../contracts/upkeep.ts';
import { DatabaseFailure, type Sql } from '../connection.ts';
import { OUTDATED } from '../schema/functions.ts';
import { commit } from './commit.ts';

const GATHER_MS = 10;
const RETRY_MS = 1000;
const TRIES = 5;
const BATCH = { writes: 500, bytes: 8 * 1024 * 1024 };
const REMEMBERED_RUNS = 10_000;

type QueueStatus = Pick<StoreStatus, 'backlog' | 'backlogBytes' | 'droppedCheckpoints' | 'droppedRuns' | 'writeError'>;

/**
 * Writes a server's own imports, forks and pins. Their makers watch `failureOf` and stop, so a step that fails is
 * dropped. Only what a run's metadata became is kept for when the database is back.
 */
export class PostgresWriter implements WriteSink {
  readonly #sql: Sql;
  readonly #server: number;
  readonly #ownRuns = new LRUCache<string, true>({ max: REMEMBERED_RUNS });
  readonly #losses = new LRUCache<string, string>({ max: REMEMBERED_RUNS });
  #waiting: Write[] = [];
  readonly #passes = new PQueue({ concurrency: 1 });
  #timer: NodeJS.Timeout | undefined;
  #error: string | undefined;
  #dropped = 0;
  #closed = false;

  constructor(sql: Sql, server: number) {
    this.#sql = sql;
    this.#server = server;
  }

  write(write: Write): void {
    if (this.#closed) {
      write.done?.(new UserError('UNAVAILABLE', 'The store is closed.'));
      return;
    }
    if (write.run) {
      this.#ownRuns.set(write.runId, true);
      this.#losses.delete(write.runId);
    }
    this.#waiting.push(write);
    this.#flushIn(write.done ? 0 : GATHER_MS);
  }

  settled(): Promise<void> {
    return this.#passes.add(() => this.#writeAll());
  }

  /** It knows only the runs that this server made. Their ids are random, or were looked up first. */
  has(runId: string): boolean {
    return this.#ownRuns.has(runId);
  }

  failureOf(runId: string): string | undefined {
    return this.#losses.get(runId);
  }

  #flushIn(delayMs: number): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => void this.settled(), delayMs);
  }

  async #writeAll(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const writes = this.#waiting;
    this.#waiting = [];
    for (let start = 0, end = 0; start < writes.length; start = end) {
      for (let bytes = 0; end < writes.length && end - start < BATCH.writes && bytes < BATCH.bytes; end += 1) {
        bytes += writes[end]?.bytes ?? 0;
      }
      try {
        await this.#commit(writes.slice(start, end));
        this.#error = undefined;
      } catch (error) {
        this.#fail(writes.slice(start), error);
        return;
      }
    }
  }

  async #commit(batch: readonly Write[], tries = TRIES): Promise<void> {
    let refusals: Map<Write, UserError>;
    try {
      refusals = await commit(this.#sql, batch, this.#server);
    } catch (error) {
      if (tries > 1 && error instanceof DatabaseFailure && error.sqlState === OUTDATED)
        return this.#commit(batch, tries - 1);
      throw error;
    }
    for (const write of batch) {
      if (!refusals.has(write)) markStored(write);
      write.done?.(refusals.get(write));
    }
  }

  #fail(writes: readonly Write[], error: unknown): void {
    this.#error = messageOf(error);
    const outcomes = new Map<string, Write>();
    for (const { runId, run, patch, checkpoint, done } of writes) {
      if (done) {
        done(error);
        continue;
      }
      this.#losses.set(runId, this.#error);
      if (checkpoint) this.#dropped += 1;
      const earlier = outcomes.get(runId);
      const { prompt: _prompt, reply: _reply, ...kept } = { ...earlier?.patch, ...patch };
      outcomes.set(runId, { runId, run: run ?? earlier?.run, patch: { ...kept, incomplete: true } });
    }
    this.#waiting = [...outcomes.values(), ...this.#waiting];
    if (this.#waiting.length > 0) this.#flushIn(RETRY_MS);
  }

  status(): QueueStatus {
    return {
      backlog: this.#waiting.length,
      backlogBytes: this.#waiting.reduce((sum, write) => sum + (write.bytes ?? 0), 0),
      droppedCheckpoints: this.#dropped,
      droppedRuns: 0,
      writeError: this.#error,
    };
  }

  /** Writes what waits, and takes no more. */
  close(): Promise<void> {
    this.#closed = true;
    return this.settled();
  }
}
