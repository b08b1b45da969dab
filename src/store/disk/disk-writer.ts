import { noSuchRun, UserError } from '../../model/errors.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Write, WriteSink } from '../../recording/write.ts';
import { WriteQueue } from '../../recording/write-queue.ts';
import type { Logger } from '../../util/logger.ts';
import type { StoreStatus } from '../contracts/upkeep.ts';
import { roomFor } from '../disk-room.ts';
import { changesRun, repeatedCheckpoint } from '../writes.ts';
import type { Extensions } from './extensions.ts';
import type { StoreParts } from './parts.ts';
import type { Committer } from './runs/committer.ts';
import type { SearchIndexer } from './search/search-indexer.ts';

/** While the disk fails, the ids of this many runs that wait for it stay taken. */
const MAX_QUEUED_RUNS = 2000;
/** Little is gained by giving up a search index that is smaller. */
const MIN_DROPPED_INDEX_BYTES = 256 * 1024;

interface WriterParts extends StoreParts {
  committer: Committer;
  extensions: Extensions;
  indexer: SearchIndexer;
  logger: Logger;
}

type QueueStatus = Pick<StoreStatus, 'backlog' | 'backlogBytes' | 'droppedCheckpoints' | 'droppedRuns' | 'writeError'>;

/** Queues writes for the committer. */
export class DiskWriter implements WriteSink {
  readonly #parts: WriterParts;
  readonly #queue: WriteQueue;
  readonly #queuedRuns = new Set<string>();
  /** The queued checkpoints that someone waits for, by run and id. */
  readonly #awaitedCheckpoints = new Set<string>();
  #closed = false;

  constructor(parts: WriterParts) {
    this.#parts = parts;
    this.#queue = new WriteQueue(
      (batch) => this.#commit(batch),
      parts.logger,
      async (batch) => {
        if (this.#hasRoomFor(batch)) await parts.content.stage(batch.filter(({ runId }) => this.has(runId)));
      },
    );
  }

  /** The search index can be built again, so it gives way to recording. */
  #hasRoomFor(batch: readonly Write[]): boolean {
    const { storeDir, searchIndex, indexer } = this.#parts;
    // Content is written twice, first to the log and then to the database.
    const bytes = 2 * batch.reduce((sum, write) => sum + (write.bytes ?? 0), 0);
    if (roomFor('recording', storeDir) > bytes) return true;
    if (searchIndex.bytes >= MIN_DROPPED_INDEX_BYTES) indexer.startOver();
    return roomFor('recording', storeDir) > bytes;
  }

  #commit(batch: Write[]): Map<string, unknown> {
    // A change that someone waits for still goes through: a run has to be unpinned before it can be deleted.
    const takesRoom = ({ run, patch, checkpoint, done }: Write): boolean => !(done && patch && !run && !checkpoint);
    const refused = new Set<string>();
    for (const [runId, writes] of Map.groupBy(this.#hasRoomFor(batch) ? [] : batch, (write) => write.runId)) {
      if (writes.some(takesRoom) && !this.#hasRoomFor(writes)) refused.add(runId);
    }
    const errors = this.#parts.committer.commit(batch.filter(({ runId }) => !refused.has(runId)));
    for (const runId of refused) errors.set(runId, new UserError('QUOTA_EXCEEDED', 'the disk is nearly full'));
    for (const { runId, run, done } of batch) {
      if (run && (done || !errors.has(runId) || this.#queuedRuns.size > MAX_QUEUED_RUNS)) {
        this.#queuedRuns.delete(runId);
      }
    }
    return errors;
  }

  write(write: Write): void {
    const { runId, run, checkpoint, done } = write;
    const refusal = done && this.#refusal(write);
    if (refusal) done(refusal);
    if (refusal || this.#closed) return;
    if (run) this.#queuedRuns.add(runId);
    if (done && checkpoint) this.#awaitedCheckpoints.add(`${runId}\0${checkpoint.checkpointId}`);
    for (const extension of this.#parts.extensions.all) extension.onWrite?.(write);
    this.#queue.push(
      done && checkpoint
        ? {
            ...write,
            done: (error) => {
              this.#awaitedCheckpoints.delete(`${runId}\0${checkpoint.checkpointId}`);
              done(error);
            },
          }
        : write,
    );
  }

  #refusal(write: Write): UserError | undefined {
    const { runId, run, checkpoint } = write;
    if (this.#closed) return new UserError('UNAVAILABLE', 'The store is closed.');
    if (!run && changesRun(write) && !this.has(runId)) return noSuchRun(runId, 'runId');
    if (!checkpoint || !this.#hasCheckpoint(runId, checkpoint.checkpointId)) return undefined;
    return repeatedCheckpoint(checkpoint);
  }

  #hasCheckpoint(runId: string, checkpointId: string): boolean {
    if (this.#awaitedCheckpoints.has(`${runId}\0${checkpointId}`)) return true;
    try {
      return this.#parts.index.hasCheckpoint(runId, checkpointId);
    } catch {
      // The commit meets the same damage, and has the index built again.
      return false;
    }
  }

  async settled(): Promise<void> {
    await this.#queue.flush();
    if (this.#parts.committer.behind && !this.#closed) this.#parts.committer.commit([]);
  }

  has(runId: string): boolean {
    return this.#queuedRuns.has(runId) || this.#parts.files.has(runId);
  }

  failureOf(runId: string): string | undefined {
    return this.#queue.failureOf(runId);
  }

  /** The run as it ended, if the disk is refusing that news. Otherwise it would read as running until there is room. */
  unwrittenEnd(runId: string, stored: DebugRun | undefined): DebugRun | undefined {
    if (this.#queue.error === undefined || (stored && stored.status !== 'running')) return undefined;
    let run = stored;
    for (const write of this.#queue.retriesOf(runId)) {
      run = write.run ?? run;
      run &&= { ...run, ...write.patch, prompt: stored?.prompt, reply: stored?.reply };
    }
    return run && run.status !== 'running' ? { ...run, incomplete: true } : undefined;
  }

  noteDeletion(run: DebugRun, pruned: boolean): void {
    this.#parts.committer.commitDeletion(run, pruned);
    this.#queue.forgetLoss(run.runId);
  }

  /** Every write that has not been made yet. */
  get pending(): Write[] {
    return this.#queue.pending;
  }

  get queuedRunIds(): string[] {
    return [...this.#queuedRuns];
  }

  status(): QueueStatus {
    const queue = this.#queue;
    return {
      backlog: queue.length,
      backlogBytes: queue.bytes,
      droppedCheckpoints: queue.droppedCheckpoints,
      droppedRuns: queue.droppedRuns,
      writeError: queue.error,
    };
  }

  /** Writes what waits, and takes no more. */
  close(): Promise<void> {
    this.#closed = true;
    return this.#queue.close();
  }
}
