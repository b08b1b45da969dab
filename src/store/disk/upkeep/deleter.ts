import { randomUUID } from 'node:crypto';
import { readdirSync, renameSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../../model/errors.ts';
import type { DebugRun } from '../../../model/run.ts';
import type { Write } from '../../../recording/write.ts';
import type { WriteQueue } from '../../../recording/write-queue.ts';
import type { RunFilter } from '../../contracts/filter.ts';
import type { Footprint } from '../../contracts/upkeep.ts';
import { Background, type Pause } from '../background.ts';
import { isFull } from '../database.ts';
import type { IndexKeeper } from '../index/index-keeper.ts';
import type { RunRow } from '../index/run-index.ts';
import { folderNameOf } from '../layout.ts';
import type { StoreParts } from '../parts.ts';
import { noSuchRun } from '../runs/committer.ts';
import type { Search } from '../search/search.ts';
import { Marks } from './marks.ts';

/** A deleted run's folder waits under this name, emptied, until its content is freed. A crash cannot lose that note. */
const TRASH_PREFIX = 'deleted-';
/** Freeing reads every run's files. In a large store it goes on after `deleteRun` has answered. */
const MAX_WAIT_MS = 5000;
const RESUME_MS = 500;
const RETRY_MS = 60_000;

interface DeleterParts extends StoreParts {
  keeper: IndexKeeper;
  queue: WriteQueue;
  search: Search;
  onDeleted(run: DebugRun): Promise<void>;
}

/** Deletes runs, and frees the content that no other run uses. */
export class Deleter {
  readonly #parts: DeleterParts;
  readonly #ownDir: string;
  readonly #background = new Background();
  readonly #holds = new Set<{ runId: string | undefined }>();
  #marks: Marks | undefined;
  #postponed = false;

  constructor(parts: DeleterParts) {
    this.#parts = parts;
    this.#ownDir = join(parts.storeDir, '.store');
    if (readdirSync(this.#ownDir).some((name) => name.startsWith(TRASH_PREFIX))) this.#freeLater(RESUME_MS);
  }

  retain(runId?: string): () => void {
    const hold = { runId };
    this.#holds.add(hold);
    return () => {
      this.#holds.delete(hold);
      if (this.#postponed && this.#holds.size === 0) this.#freeLater(RESUME_MS);
    };
  }

  protect(write: Write): void {
    this.#marks?.protect(write);
  }

  #isRetained(runId: string): boolean {
    return this.#holds.values().some((hold) => hold.runId === runId);
  }

  #refusal(runId: string): UserError | undefined {
    const run = this.#parts.cache.run(runId);
    const conflict = (reason: string): UserError => new UserError('CONFLICT', `The run "${runId}" ${reason}.`, 'runId');
    if (!run) return noSuchRun(runId);
    if (run.status === 'running') return conflict('is still running');
    if (run.pinned) return conflict('is pinned: unpin it first');
    return this.#isRetained(runId) ? conflict('is in use, by a fork for example: try again when that ends') : undefined;
  }

  async deleteRun(runId: string): Promise<void> {
    const refusal = await this.#remove(runId);
    if (refusal) throw refusal;
    await Promise.race([this.#free(), sleep(MAX_WAIT_MS, undefined, { ref: false })]);
  }

  async deleteRuns(runIds: readonly string[]): Promise<string[]> {
    const pause = this.#background.pauser();
    const deleted: string[] = [];
    for (const runId of runIds) {
      if (!(await this.#remove(runId))) deleted.push(runId);
      await pause();
    }
    await this.#free();
    return deleted;
  }

  /** The rename is the deletion: before it the run is whole, and after it the rest is only tidying. */
  async #remove(runId: string): Promise<UserError | undefined> {
    const { keeper, files, cache } = this.#parts;
    let run: DebugRun | undefined;
    const refusal = await keeper.ask(() => {
      run = cache.run(runId);
      const reason = this.#refusal(runId);
      if (reason) return reason;
      renameSync(files.folderOf(runId), join(this.#ownDir, TRASH_PREFIX + randomUUID()));
      cache.forget(runId);
      return undefined;
    });
    if (!refusal) await keeper.forget(runId);
    if (!refusal && run) await this.#parts.onDeleted(run);
    return refusal;
  }

  #freeLater(delayMs: number): void {
    this.#background.later(delayMs, () => void this.#free());
  }

  /** Never rejects: the runs are gone already, and what is left undone is taken up again. */
  async #free(): Promise<void> {
    try {
      await this.#background.run((pause) =>
        this.#collect(pause).catch((error: unknown) => {
          if (!isFull(error)) throw error;
          return this.#collectOnFullDisk(pause);
        }),
      );
    } catch (error) {
      if (this.#background.stopped) return;
      this.#parts.warn(`The space of deleted runs cannot be freed yet: ${messageOf(error)}`);
      this.#freeLater(RETRY_MS);
    }
  }

  /** Deleting rows needs room for their log. The search index gives up its own, and the log is kept short. */
  async #collectOnFullDisk(pause: Pause): Promise<void> {
    const { content, searchIndex } = this.#parts;
    searchIndex.reset();
    await this.#collect(() => {
      content.db.emptyLog();
      return pause();
    });
  }

  async #collect(pause: Pause): Promise<void> {
    const { content, files, index, queue, search } = this.#parts;
    const names = (await readdir(this.#ownDir)).filter((name) => name.startsWith(TRASH_PREFIX));
    const trash = names.map((name) => join(this.#ownDir, name));
    if (trash.length === 0) return;
    // This comes first because it needs no room, and makes some.
    for (const folder of trash) {
      for (const name of await readdir(folder)) await rm(join(folder, name), { recursive: true, force: true });
      await pause();
    }
    const allowed = (): boolean => {
      this.#postponed = this.#holds.size > 0;
      return !this.#postponed;
    };
    if (!allowed()) return;
    const marks = new Marks(content, files, pause);
    try {
      this.#marks = marks;
      for (const write of queue.pending) marks.protect(write);
      for (const name of await files.folderNames()) await marks.markFolder(name);
      if (!(await marks.sweep(allowed))) return;
    } finally {
      this.#marks = undefined;
    }
    await content.db.shrink(pause);
    await search.purge();
    await index.db.shrink(pause);
    for (const folder of trash) {
      await rm(folder, { recursive: true, force: true });
      await pause();
    }
  }

  async footprint(): Promise<Footprint> {
    await this.#parts.search.catchUp();
    return this.#background.run((pause) => this.#measure(pause));
  }

  /** Content counts for the last run to go that uses it. So those that stay are marked first, then newest to oldest. */
  async #measure(pause: Pause): Promise<Footprint> {
    const { content, files, keeper, searchIndex } = this.#parts;
    const rowsOf = (filter: RunFilter): Promise<RunRow[]> =>
      keeper.ask(async (index) => {
        const rows: RunRow[] = [];
        for (const page of index.pages({ ...filter, includeTrials: true })) {
          rows.push(...page);
          await pause();
        }
        return rows;
      });
    const running = new Set((await rowsOf({ status: 'running' })).map((row) => row.runId));
    const rows = (await rowsOf({ pinned: false })).filter(
      ({ runId }) => !running.has(runId) && !this.#isRetained(runId),
    );
    const staying = new Set(await files.folderNames());
    for (const { runId } of rows) staying.delete(folderNameOf(runId));

    const marks = new Marks(content, files, pause);
    const runBytes = await keeper.ask((index) => index.sums().bytes);
    // The indexes and the databases' slack are shared out in proportion.
    const perContentByte = (content.db.usedBytes + searchIndex.usedBytes) / Math.max(1, await marks.totalBytes());
    const perRunByte = 1 + keeper.index.db.usedBytes / Math.max(1, runBytes);
    let bytes = runBytes * perRunByte;
    for (const name of staying) bytes += (await marks.markFolder(name)) * perContentByte;
    const deletable: Footprint['deletable'] = [];
    for (const { runId, startedAt, bytes: own } of rows.reverse()) {
      const contentBytes = (await marks.markFolder(folderNameOf(runId))) * perContentByte;
      bytes += contentBytes;
      deletable.push({ runId, startedAt, bytes: Math.round(contentBytes + own * perRunByte) });
    }
    return { bytes: Math.round(bytes), deletable: deletable.reverse() };
  }

  stop(): Promise<void> {
    return this.#background.stop();
  }
}
