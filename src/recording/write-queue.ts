import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { messageOf } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { Logger } from '../util/logger.ts';
import type { Write } from './write.ts';

/** Long enough to gather a step's writes into one commit, and to let the host go on first. */
const GATHER_MS = 20;
const UNHURRIED_MS = 300;
const RETRY_MS = 250;
/** A write that has failed for this long loses its content. */
const GIVE_UP_MS = 1000;
const MAX_BACKLOG_BYTES = 128 * 1024 * 1024;
/** While the disk fails, the outcomes of this many runs are kept for when it works again. */
const MAX_WAITING_RUNS = 1000;
/** A batch holds the event loop, so it is kept to a few milliseconds. */
const BATCH = { writes: 64, bytes: 256 * 1024 };
const WRITE_OVERHEAD_BYTES = 500;

/** Writes the batch, and gives the error for each run whose writes were not made. */
export type Commit = (batch: Write[]) => Map<string, unknown>;

/** Does the slow part of a heavy batch ahead of its commit, without holding the event loop. */
export type Stage = (batch: Write[]) => Promise<void>;

interface Queued extends Write {
  failingSince?: number;
}

const weightOf = (write: Write): number => (write.bytes ?? 0) + WRITE_OVERHEAD_BYTES;

function withoutContent<T extends Partial<DebugRun>>(fields: T): T {
  const { prompt: _prompt, reply: _reply, ...rest } = fields;
  return rest as T;
}

/** Keeps writing off the hooks' path, in order for each run, with bounded memory whatever the disk does. */
export class WriteQueue {
  droppedCheckpoints = 0;
  droppedRuns = 0;
  error: string | undefined;
  length = 0;
  bytes = 0;
  readonly #commit: Commit;
  readonly #stage: Stage | undefined;
  readonly #logger: Logger;
  #waiting: Queued[] = [];
  /** What the pass under way took from `#waiting`. */
  #taken: Queued[][] = [];
  /** Runs that already have a write waiting that marks them as incomplete. */
  readonly #marked = new Set<string>();
  /** The error of each run whose writes failed in the last pass. */
  #failing = new Map<string, unknown>();
  /** Why steps were dropped, for the latest runs that lost any. */
  readonly #losses = new LRUCache<string, string>({ max: MAX_WAITING_RUNS });
  #timer: NodeJS.Timeout | undefined;
  #timerMs = 0;
  readonly #passes = new PQueue({ concurrency: 1 });
  #lastPass: Promise<void> = Promise.resolve();
  #passQueued = false;

  constructor(commit: Commit, logger: Logger, stage?: Stage) {
    this.#commit = commit;
    this.#stage = stage;
    this.#logger = logger;
  }

  push(write: Write): void {
    const kept = this.bytes > MAX_BACKLOG_BYTES && !write.done ? this.#shed(write) : write;
    if (!kept) return;
    this.#waiting.push(kept);
    this.#count([kept], 1);
    if (write.done) void this.flush();
    else this.#schedule(write.unhurried ? UNHURRIED_MS : GATHER_MS);
  }

  /** Tries everything that waits, once. */
  flush(): Promise<void> {
    if (this.#waiting.length > 0 && !this.#passQueued) {
      this.#passQueued = true;
      this.#lastPass = this.#passes.add(() => this.#runPass());
    }
    return this.#lastPass;
  }

  failureOf(runId: string): string | undefined {
    return this.#failing.has(runId) ? messageOf(this.#failing.get(runId)) : this.#losses.peek(runId);
  }

  /** The run's writes that have failed, and will be tried again. */
  retriesOf(runId: string): Write[] {
    return this.#failing.has(runId) ? this.pending.filter((write) => write.runId === runId) : [];
  }

  /** A new run with this id starts with a clean record. */
  forgetLoss(runId: string): void {
    this.#losses.delete(runId);
  }

  /** Every write that has not been made yet. */
  get pending(): Write[] {
    return this.#waiting.concat(...this.#taken);
  }

  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.#timer);
    if (this.length > 0) this.#logger.error(`${this.length} writes were lost at shutdown: ${this.error}`);
    this.#waiting = [];
  }

  #schedule(gatherMs = GATHER_MS): void {
    const delayMs = this.error ? RETRY_MS : gatherMs;
    if (this.#timer && this.#timerMs <= delayMs) return;
    clearTimeout(this.#timer);
    this.#timerMs = delayMs;
    this.#timer = setTimeout(() => void this.flush(), delayMs);
    if (this.error) this.#timer.unref();
  }

  #count(writes: readonly Write[], sign: 1 | -1): void {
    this.length += sign * writes.length;
    for (const write of writes) this.bytes += sign * weightOf(write);
  }

  async #runPass(): Promise<void> {
    // The queue starts a job at once, and the writes of the caller's own tick belong in this pass.
    await Promise.resolve();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#passQueued = false;
    this.#marked.clear();
    const writes = this.#waiting.reverse();
    this.#waiting = [];
    const errors = new Map<string, unknown>();
    const failed: Queued[] = [];
    while (writes.length > 0) {
      const batch = takeBatch(writes);
      this.#taken = [writes, batch, failed];
      // If staging fails, so does the commit, which knows what to do about it.
      if (batch.some((write) => weightOf(write) > BATCH.bytes)) await this.#stage?.(batch).catch(() => {});
      for (const [runId, error] of this.#commit(batch.filter((write) => !errors.has(write.runId))))
        errors.set(runId, error);
      this.#taken = [writes, failed];
      this.#count(batch, -1);
      for (const write of batch) {
        if (write.done) write.done(errors.get(write.runId));
        else if (errors.has(write.runId)) failed.push(write);
      }
      if (writes.length > 0) await setImmediate();
    }
    this.#taken = [];
    this.#failing = new Map(failed.map(({ runId }) => [runId, errors.get(runId)]));
    this.#report(failed[0] && messageOf(errors.get(failed[0].runId)));
    const retried = this.#toRetry(failed);
    this.#count(retried, 1);
    this.#waiting = retried.concat(this.#waiting);
    if (this.#waiting.length > 0) this.#schedule();
  }

  #report(error: string | undefined): void {
    if (error && !this.error)
      this.#logger.error(`The store cannot be written (${error}). Steps are dropped until it can.`);
    if (!error && this.error) this.#logger.info('The store can be written again.');
    this.error = error;
  }

  /** Writes that have failed for too long shrink to one for each run, which holds its metadata. */
  #toRetry(failed: readonly Queued[]): Queued[] {
    const now = Date.now();
    const outcomes = new Map<string, Queued>();
    const recent: Queued[] = [];
    for (const write of failed) {
      write.failingSince ??= now;
      if (now - write.failingSince < GIVE_UP_MS) {
        recent.push(write);
        continue;
      }
      const { runId, run, patch } = this.#metadataOf(write);
      const earlier = run ? undefined : outcomes.get(runId);
      outcomes.set(runId, { runId, run: run ?? earlier?.run, patch: { ...earlier?.patch, ...patch }, failingSince: 0 });
    }
    const excess = Math.max(0, outcomes.size - MAX_WAITING_RUNS);
    this.droppedRuns += excess;
    return [...outcomes.values().drop(excess), ...recent];
  }

  #shed(write: Write): Write | undefined {
    const metadata = this.#metadataOf(write);
    if (!write.run && !write.patch && this.#marked.has(write.runId)) return undefined;
    if (metadata.patch?.incomplete) this.#marked.add(write.runId);
    return metadata;
  }

  #metadataOf({ runId, run, patch, checkpoint }: Write): Write {
    if (checkpoint) {
      this.droppedCheckpoints += 1;
      this.#losses.set(runId, this.error ?? 'too many writes were waiting');
    }
    return {
      runId,
      run: run && withoutContent(run),
      patch: { ...withoutContent(patch ?? {}), ...(checkpoint && { incomplete: true }) },
    };
  }
}

/** Takes from the end, where a reversed queue has its oldest. */
function takeBatch(reversed: Queued[]): Queued[] {
  const batch: Queued[] = [];
  for (let bytes = 0; batch.length < BATCH.writes && bytes < BATCH.bytes; ) {
    const write = reversed.pop();
    if (!write) break;
    batch.push(write);
    bytes += weightOf(write);
  }
  return batch;
}
