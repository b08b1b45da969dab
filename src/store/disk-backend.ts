import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import { messageOf, UserError } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { Logger } from '../util/logger.ts';
import { createPacer } from '../util/pacer.ts';
import type {
  Changes,
  ConversationEntry,
  RunFilter,
  RunQuery,
  RunStats,
  StoreBackend,
  StoreStatus,
  Write,
} from './backend.ts';
import { Committer } from './committer.ts';
import { ContentDb } from './content-db.ts';
import { isCorrupt, isLocked } from './database.ts';
import { databasePath, prepareStoreDir } from './layout.ts';
import { indexMissingRuns, type RecoveryParts, recoverRun } from './recovery.ts';
import { RunCache } from './run-cache.ts';
import { RunFiles, type RunRecord } from './run-files.ts';
import { type IndexEntry, type LogRow, RunIndex } from './run-index.ts';
import { WriteQueue } from './write-queue.ts';

const MAX_WARNINGS = 100;

export interface DiskOptions {
  storeDir: string;
  maxRuns: number;
  logger: Logger;
}

function openContent(storeDir: string): ContentDb {
  try {
    return new ContentDb(databasePath(storeDir, 'content'));
  } catch (error) {
    if (!isLocked(error)) throw error;
    throw new UserError(
      'CONFLICT',
      `Another process is using the store in ${storeDir}. Use that process's service, stop it, or choose another storeDir.`,
    );
  }
}

/** Recordings in a local folder, which one process at a time may have open. */
export class DiskBackend implements StoreBackend {
  ready: Promise<void>;
  lastSeq: number;
  readonly #logger: Logger;
  readonly #content: ContentDb;
  readonly #index: RunIndex;
  readonly #files: RunFiles;
  readonly #cache: RunCache;
  readonly #committer: Committer;
  readonly #queue: WriteQueue;
  readonly #recovery: RecoveryParts;
  readonly #listeners = new Set<() => void>();
  readonly #warnings = new Set<string>();
  readonly #queuedRuns = new Set<string>();
  readonly #holds = new Set<{ runId: string | undefined }>();
  #closed = false;

  constructor({ storeDir, maxRuns, logger }: DiskOptions) {
    prepareStoreDir(storeDir);
    this.#logger = logger;
    this.#content = openContent(storeDir);
    try {
      this.#index = new RunIndex(databasePath(storeDir, 'index'));
    } catch (error) {
      this.#content.close();
      throw error;
    }
    const warn = (message: string): void => this.#warn(message);
    this.#files = new RunFiles(storeDir, warn);
    this.#cache = new RunCache(this.#files, maxRuns);
    const publish = (entries: IndexEntry[]): void => this.#publish(entries);
    this.#committer = new Committer({ content: this.#content, files: this.#files, cache: this.#cache, publish });
    this.#queue = new WriteQueue((batch) => this.#commit(batch), logger);
    const nextSeq = (seen: number): number => {
      this.#committer.seq = Math.max(this.#committer.seq, seen) + 1;
      return this.#committer.seq;
    };
    this.#recovery = { files: this.#files, index: this.#index, nextSeq, warn };
    this.lastSeq = this.#committer.seq;
    this.ready = this.#recover().catch((error: unknown) => {
      if (!isCorrupt(error)) throw error;
      return this.#rebuildIndex();
    });
  }

  async #recover(): Promise<void> {
    const crashed = this.#content.state('open') === 1;
    this.#content.setState('open', 1);
    this.#committer.seq = Math.max(this.#committer.seq, this.#index.lastSeq);
    for (const runId of this.#content.unsettledRuns()) {
      const record = this.#files.readRun(runId);
      if (record) this.#index.put([recoverRun(record, this.#recovery)]);
      else this.#index.remove(runId);
      this.#committer.settle(runId);
    }
    // A power cut can take the note of an unsettled run and leave its folder.
    if (crashed || !this.#index.complete) await this.#fillIndex();
    this.lastSeq = this.#committer.seq;
  }

  async #fillIndex(): Promise<void> {
    await indexMissingRuns(
      this.#recovery,
      (record) => this.#wholeEntry(record),
      () => this.#closed,
    );
    if (!this.#closed) this.#committer.seq = Math.max(this.#committer.seq, this.#index.lastSeq);
  }

  #wholeEntry(record: RunRecord): IndexEntry {
    const { runId } = record.run;
    if (!this.#committer.unsettled.has(runId)) {
      this.#cache.forget(runId);
      return recoverRun(record, this.#recovery);
    }
    return { ...record, checkpoints: this.#files.readCheckpoints(runId), bytes: this.#files.bytesOf(runId) };
  }

  #rebuildIndex(): Promise<void> {
    this.#warn('The index was damaged, and is being built again from the runs.');
    this.#index.reset();
    this.ready = this.#fillIndex();
    this.ready.catch((error: unknown) => this.#logger.error(`The index could not be built: ${messageOf(error)}`));
    return this.ready;
  }

  /** Asks the index, which is built again if it turns out to be damaged. */
  async #ask<T>(question: (index: RunIndex) => T): Promise<T> {
    for (let awaited: unknown; awaited !== this.ready; await awaited) awaited = this.ready;
    if (this.#closed) throw new UserError('UNAVAILABLE', 'The store is closed.');
    try {
      return question(this.#index);
    } catch (error) {
      if (!isCorrupt(error)) throw error;
      await this.#rebuildIndex();
      return question(this.#index);
    }
  }

  #warn(message: string): void {
    if (this.#warnings.has(message) || this.#warnings.size >= MAX_WARNINGS) return;
    this.#warnings.add(message);
    this.#logger.warn(message);
  }

  #commit(batch: Write[]): Map<string, unknown> {
    const errors = this.#committer.commit(batch);
    for (const { runId } of batch) this.#queuedRuns.delete(runId);
    return errors;
  }

  #publish(entries: IndexEntry[]): void {
    try {
      this.#index.put(entries);
    } catch (error) {
      if (!isCorrupt(error)) throw error;
      void this.#rebuildIndex();
    }
    this.lastSeq = entries.reduce((last, entry) => Math.max(last, entry.seq), this.lastSeq);
    for (const listener of this.#listeners) listener();
  }

  write(write: Write): void {
    if (this.#closed) {
      write.done?.(new UserError('UNAVAILABLE', 'The store is closed.'));
      return;
    }
    if (write.run) this.#queuedRuns.add(write.runId);
    this.#queue.push(write);
  }

  async settled(): Promise<void> {
    await this.#queue.flush();
    if (this.#committer.behind && !this.#closed) this.#committer.commit([]);
  }

  has(runId: string): boolean {
    return this.#queuedRuns.has(runId) || this.#files.has(runId);
  }

  retain(runId?: string): () => void {
    const hold = { runId };
    this.#holds.add(hold);
    return () => this.#holds.delete(hold);
  }

  async runs(runIds: readonly string[]): Promise<(DebugRun | undefined)[]> {
    return this.#paced(runIds, (runId) => this.#cache.run(runId));
  }

  async headers(runIds: readonly string[]): Promise<CheckpointHeader[][]> {
    return this.#paced(runIds, (runId) => [...this.#cache.headers(runId)]);
  }

  async #paced<Key, Value>(keys: readonly Key[], read: (key: Key) => Value | Promise<Value>): Promise<Value[]> {
    await this.ready;
    const pace = createPacer();
    const values: Value[] = [];
    for (const key of keys) {
      values.push(await read(key));
      await pace();
    }
    return values;
  }

  contents(hashes: readonly string[]): Promise<(string | undefined)[]> {
    return this.#content.readAll(hashes);
  }

  conversation(ref: ContextRef, start: number, end: number): Promise<ConversationEntry[]> {
    return this.#content.conversation(ref, start, end);
  }

  locate(checkpointIds: readonly string[]): Promise<(string | undefined)[]> {
    return this.#ask((index) => checkpointIds.map((id) => index.locate(id)));
  }

  checkpointIdsStartingWith(prefix: string, limit: number): Promise<string[]> {
    return this.#ask((index) => index.checkpointIdsStartingWith(prefix, limit));
  }

  query(queries: readonly RunQuery[]): Promise<DebugRun[][]> {
    return this.#paced(queries, async (query) => {
      for (;;) {
        const runIds = await this.#ask((index) => index.query(query));
        const runs = await this.runs(runIds);
        const gone = runIds.filter((_, at) => !runs[at]);
        if (gone.length === 0) return runs.filter((run) => run !== undefined);
        // A folder was removed or damaged behind the store's back. Asking again keeps the page full.
        await this.#ask((index) => gone.map((runId) => index.remove(runId)));
      }
    });
  }

  count(filters: readonly RunFilter[]): Promise<number[]> {
    return this.#paced(filters, (filter) => this.#ask((index) => index.count(filter)));
  }

  stats(filter: RunFilter): Promise<RunStats> {
    return this.#ask((index) => index.stats(filter));
  }

  revisions(runIds: readonly string[]): Promise<(number | undefined)[]> {
    return this.#ask((index) => runIds.map((runId) => index.revision(runId)));
  }

  checkpointsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<CheckpointHeader>> {
    const headerAt = (row: LogRow): CheckpointHeader | undefined =>
      this.#cache.headers(row.runId).findLast((header) => header.seq === row.seq);
    return this.#ask((index) => this.#changes(index.checkpointsAfter(seq, filter, limit), seq, limit, headerAt));
  }

  runsChangedAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<DebugRun>> {
    const runAt = (row: LogRow): DebugRun | undefined => this.#cache.run(row.runId);
    return this.#ask((index) => this.#changes(index.runsChangedAfter(seq, filter, limit), seq, limit, runAt));
  }

  #changes<T>(rows: LogRow[], after: number, limit: number, read: (row: LogRow) => T | undefined): Changes<T> {
    const items = rows.flatMap((row) => {
      const item = read(row);
      return item ? [{ seq: row.seq, item }] : [];
    });
    return { items, scannedTo: Math.max(rows.at(-1)?.seq ?? after, rows.length < limit ? this.lastSeq : 0) };
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async status(): Promise<StoreStatus> {
    const { runs, bytes, imported } = await this.#ask((index) => index.sums());
    const { length: backlog, bytes: backlogBytes, droppedCheckpoints, droppedRuns, error: writeError } = this.#queue;
    return {
      ...{ backlog, backlogBytes, droppedCheckpoints, droppedRuns, writeError, runs },
      warnings: [...this.#warnings],
      bytes: { content: this.#content.bytes, runs: bytes, index: this.#index.bytes, search: 0 },
      importedBytes: imported,
    };
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.#queue.close();
    await this.ready.catch(() => {});
    try {
      this.#committer.commit([]);
      this.#content.setState('open', 0);
    } catch (error) {
      this.#logger.warn(`The store could not be marked as closed, so the next start checks it: ${messageOf(error)}`);
    }
    this.#index.close();
    this.#content.close();
  }
}
