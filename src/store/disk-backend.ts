import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import { messageOf, UserError } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { Write } from '../recording/write.ts';
import { WriteQueue } from '../recording/write-queue.ts';
import type { Logger } from '../util/logger.ts';
import { createPacer } from '../util/pacer.ts';
import type { StoreBackend } from './backend.ts';
import type { Changes, Deletion } from './contracts/change-feed.ts';
import type { RunFilter, RunQuery } from './contracts/filter.ts';
import { showsTrials } from './contracts/filter.ts';
import type { RunStats } from './contracts/reader.ts';
import type { SearchHit, SearchQuery } from './contracts/search.ts';
import type { Footprint, StoreStatus } from './contracts/upkeep.ts';
import type { ContentDb } from './disk/content/content-db.ts';
import { Extensions } from './disk/extensions.ts';
import { IndexKeeper } from './disk/index/index-keeper.ts';
import type { IndexEntry, LogRow } from './disk/index/run-index.ts';
import { statsOf } from './disk/index/run-stats.ts';
import { openParts } from './disk/parts.ts';
import { Committer, changesRun, noSuchRun } from './disk/runs/committer.ts';
import type { RunCache } from './disk/runs/run-cache.ts';
import type { RunFiles } from './disk/runs/run-files.ts';
import { Search } from './disk/search/search.ts';
import { Deleter } from './disk/upkeep/deleter.ts';

const MAX_WARNINGS = 100;
/** While the disk fails, the ids of this many runs that wait for it stay taken. */
const MAX_QUEUED_RUNS = 2000;

export interface DiskOptions {
  storeDir: string;
  maxRuns: number;
  logger: Logger;
}

/** Recordings in a local folder, which one process at a time may have open. */
export class DiskBackend implements StoreBackend {
  readonly extensions: Extensions;
  readonly #logger: Logger;
  readonly #content: ContentDb;
  readonly #keeper: IndexKeeper;
  readonly #files: RunFiles;
  readonly #cache: RunCache;
  readonly #committer: Committer;
  readonly #queue: WriteQueue;
  readonly #search: Search;
  readonly #deleter: Deleter;
  readonly #listeners = new Set<() => void>();
  readonly #warnings = new Set<string>();
  readonly #queuedRuns = new Set<string>();
  #closed = false;

  constructor({ storeDir, maxRuns, logger }: DiskOptions) {
    const parts = openParts(storeDir, maxRuns, (message) => this.#warn(message));
    const { content, files, cache } = parts;
    this.#logger = logger;
    this.#content = content;
    this.#files = files;
    this.#cache = cache;
    this.#committer = new Committer({ content, files, cache, publish: (entries) => this.#publish(entries) });
    const stage = (batch: Write[]): Promise<void> => content.stage(batch);
    this.#queue = new WriteQueue((batch) => this.#commit(batch), logger, stage);
    this.#keeper = new IndexKeeper({ ...parts, committer: this.#committer });
    this.#search = new Search({ ...parts, keeper: this.#keeper });
    this.#deleter = new Deleter({
      ...parts,
      keeper: this.#keeper,
      queue: this.#queue,
      search: this.#search,
      onDeleted: (run) => this.#deleted(run),
    });
    this.extensions = new Extensions({
      storeDir,
      hasRun: (runId) => this.has(runId),
      warn: parts.warn,
    });
  }

  get ready(): Promise<void> {
    return this.#keeper.ready;
  }

  get lastSeq(): number {
    return this.#keeper.lastSeq;
  }

  #warn(message: string): void {
    if (this.#warnings.has(message) || this.#warnings.size >= MAX_WARNINGS) return;
    this.#warnings.add(message);
    this.#logger.warn(message);
  }

  #commit(batch: Write[]): Map<string, unknown> {
    const errors = this.#committer.commit(batch);
    for (const { runId, run, done } of batch) {
      if (run && (done || !errors.has(runId) || this.#queuedRuns.size > MAX_QUEUED_RUNS))
        this.#queuedRuns.delete(runId);
    }
    return errors;
  }

  #publish(entries: IndexEntry[]): void {
    this.#keeper.put(entries);
    this.#search.indexSoon();
    this.#announce();
  }

  async #deleted({ runId, experimentId }: DebugRun): Promise<void> {
    this.#queue.forgetLoss(runId);
    try {
      const seq = ++this.#committer.seq;
      this.#content.db.transaction(() => {
        this.#content.db.run('INSERT INTO deletions VALUES (?, ?, ?)', seq, runId, Number(experimentId !== undefined));
        this.#content.setState('seq', seq);
      });
      this.#keeper.lastSeq = seq;
      this.#announce();
      for (const extension of this.extensions.all) await extension.runsDeleted([runId]);
    } catch (error) {
      this.#warn(`A deletion could not be announced: ${messageOf(error)}`);
    }
  }

  async latestSeq(): Promise<number> {
    return this.#keeper.ask(() => this.lastSeq);
  }

  async deletionsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<Deletion>> {
    const rows = this.#content.db.all<LogRow>(
      'SELECT seq, run AS runId FROM deletions WHERE seq > ? AND run = ifnull(?, run) AND trial <= ? ORDER BY seq LIMIT ?',
      seq,
      filter.runId ?? null,
      Number(showsTrials(filter)),
      limit,
    );
    return this.#changes(rows, seq, limit, ({ runId }) => ({ runId }));
  }

  failureOf(runId: string): string | undefined {
    return this.#queue.failureOf(runId);
  }

  hold(runId: string): () => void {
    return this.#deleter.retain(runId);
  }

  holdContent(): () => void {
    return this.#deleter.retain();
  }

  #announce(): void {
    for (const listener of this.#listeners) {
      try {
        listener();
      } catch (error) {
        this.#logger.warn(`A listener to the store failed: ${messageOf(error)}`);
      }
    }
  }

  write(write: Write): void {
    if (this.#closed) {
      write.done?.(new UserError('UNAVAILABLE', 'The store is closed.'));
    } else if (write.done && !write.run && changesRun(write) && !this.has(write.runId)) {
      write.done(noSuchRun(write.runId));
    } else {
      if (write.run) this.#queuedRuns.add(write.runId);
      this.#deleter.protect(write);
      for (const extension of this.extensions.all) extension.onWrite?.(write);
      this.#queue.push(write);
    }
  }

  async settled(): Promise<void> {
    await this.#queue.flush();
    if (this.#committer.behind && !this.#closed) this.#committer.commit([]);
  }

  has(runId: string): boolean {
    return this.#queuedRuns.has(runId) || this.#files.has(runId);
  }

  retain(runId?: string): () => void {
    return this.#deleter.retain(runId);
  }

  async runs(runIds: readonly string[], signal?: AbortSignal): Promise<(DebugRun | undefined)[]> {
    return this.#paced(runIds, (runId) => this.#cache.run(runId), signal);
  }

  async headers(runIds: readonly string[], signal?: AbortSignal): Promise<CheckpointHeader[][]> {
    return this.#paced(runIds, (runId) => [...this.#cache.headers(runId)], signal);
  }

  async #paced<Key, Value>(
    keys: readonly Key[],
    read: (key: Key) => Value | Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value[]> {
    await this.ready;
    const pace = createPacer();
    const values: Value[] = [];
    for (const key of keys) {
      signal?.throwIfAborted();
      values.push(await read(key));
      await pace();
    }
    return values;
  }

  contents(hashes: readonly string[], signal?: AbortSignal): Promise<(string | undefined)[]> {
    return this.#content.reader.read(hashes, String, signal);
  }

  values(hashes: readonly string[], signal?: AbortSignal): Promise<unknown[]> {
    return this.#content.reader.read<unknown>(hashes, JSON.parse, signal);
  }

  async messageHashes(ref: ContextRef, start: number, end: number): Promise<string[]> {
    return this.#content.messageHashes(ref, start, end);
  }

  locate(checkpointIds: readonly string[]): Promise<(string | undefined)[]> {
    return this.#keeper.ask((index) => checkpointIds.map((id) => index.locate(id)));
  }

  contextRefs(checkpointIds: readonly string[]): Promise<(ContextRef | undefined)[]> {
    return this.#paced(checkpointIds, async (checkpointId) => {
      const [runId] = await this.locate([checkpointId]);
      const line = runId === undefined ? undefined : this.#cache.find(runId, checkpointId);
      return line && (line.context ?? { length: 0 });
    });
  }

  checkpointIdsStartingWith(prefix: string, limit: number): Promise<string[]> {
    return this.#keeper.ask((index) => index.checkpointIdsStartingWith(prefix, limit));
  }

  query(queries: readonly RunQuery[], signal?: AbortSignal): Promise<DebugRun[][]> {
    return this.#paced(
      queries,
      async (query) => {
        for (;;) {
          const runIds = await this.#keeper.ask((index) => index.query(query));
          const runs = await this.runs(runIds, signal);
          const gone = runIds.filter((_, at) => !runs[at]);
          if (gone.length === 0) return runs.filter((run) => run !== undefined);
          // A folder was removed or damaged behind the store's back. Asking again keeps the page full.
          await this.#keeper.ask((index) => gone.map((runId) => index.remove(runId)));
        }
      },
      signal,
    );
  }

  count(filters: readonly RunFilter[], signal?: AbortSignal): Promise<number[]> {
    return this.#paced(filters, (filter) => this.#keeper.ask((index) => index.count(filter)), signal);
  }

  stats(filter: RunFilter, signal?: AbortSignal): Promise<RunStats> {
    return this.#keeper.ask((index) => statsOf(index, filter, signal));
  }

  revisions(runIds: readonly string[]): Promise<(number | undefined)[]> {
    return this.#keeper.ask((index) => runIds.map((runId) => index.revision(runId)));
  }

  checkpointsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<CheckpointHeader>> {
    const headerAt = (row: LogRow): CheckpointHeader | undefined => this.#cache.header(row.runId, row.seq);
    return this.#keeper.ask((index) => this.#changes(index.checkpointsAfter(seq, filter, limit), seq, limit, headerAt));
  }

  runsChangedAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<DebugRun>> {
    const runAt = (row: LogRow): DebugRun | undefined => this.#cache.run(row.runId);
    return this.#keeper.ask((index) => this.#changes(index.runsChangedAfter(seq, filter, limit), seq, limit, runAt));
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

  async search(query: SearchQuery): Promise<SearchHit[]> {
    await this.settled();
    return this.#search.find(query);
  }

  async deleteRun(runId: string): Promise<void> {
    await this.settled();
    return this.#deleter.deleteRun(runId);
  }

  async deleteRuns(runIds: readonly string[]): Promise<string[]> {
    await this.settled();
    return this.#deleter.deleteRuns(runIds);
  }

  async footprint(): Promise<Footprint> {
    await this.settled();
    return this.#deleter.footprint();
  }

  /** Resolves once the search index holds everything that was written. Searches are right before that too, only slower. */
  async indexed(): Promise<void> {
    await this.settled();
    await this.#search.catchUp();
  }

  async status(): Promise<StoreStatus> {
    const { runs, bytes, imported, forks } = await this.#keeper.ask((index) => index.sums());
    const indexBytes = this.#keeper.index.bytes;
    const { length: backlog, bytes: backlogBytes, droppedCheckpoints, droppedRuns, error: writeError } = this.#queue;
    return {
      ...{ backlog, backlogBytes, droppedCheckpoints, droppedRuns, writeError, runs },
      warnings: [...this.#warnings],
      bytes: {
        content: this.#content.bytes,
        runs: bytes,
        index: indexBytes,
        search: this.#search.bytes,
        extensions: this.extensions.bytes,
      },
      importedBytes: imported,
      forkBytes: forks,
    };
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await Promise.all([this.#queue.close().then(() => this.#keeper.stop()), this.#deleter.stop(), this.#search.stop()]);
    try {
      this.#committer.commit([]);
      if (this.#keeper.recovered && !this.#committer.behind) this.#content.setState('open', 0);
    } catch (error) {
      this.#logger.warn(`The store could not be marked as closed, so the next start checks it: ${messageOf(error)}`);
    }
    await this.extensions.close();
    this.#search.close();
    this.#keeper.index.close();
    this.#content.close();
  }
}
