import type { CheckpointHeader } from '../../model/checkpoint.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Logger } from '../../util/logger.ts';
import type { ChangeFeed, Changes, Deletion } from '../contracts/change-feed.ts';
import type { RunFilter } from '../contracts/filter.ts';
import { Listeners } from '../listeners.ts';
import type { IndexKeeper } from './index/index-keeper.ts';
import type { LogRow, RunIndex } from './index/run-index.ts';
import type { StoreParts } from './parts.ts';

type FeedParts = StoreParts & { keeper: IndexKeeper; logger: Logger };

export class DiskChangeFeed implements ChangeFeed {
  readonly #parts: FeedParts;
  readonly #listeners: Listeners;

  constructor(parts: FeedParts) {
    this.#parts = parts;
    this.#listeners = new Listeners(parts.logger);
  }

  latestSeq(): Promise<number> {
    const { keeper } = this.#parts;
    return keeper.ask(() => keeper.lastSeq);
  }

  checkpointsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<CheckpointHeader>> {
    return this.#changes(
      { after: seq, limit },
      (index) => index.checkpointsAfter(seq, filter, limit),
      (row) => this.#parts.cache.header(row.runId, row.seq),
    );
  }

  runsChangedAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<DebugRun>> {
    return this.#changes(
      { after: seq, limit },
      (index) => index.runsChangedAfter(seq, filter, limit),
      (row) => this.#parts.cache.run(row.runId),
    );
  }

  deletionsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<Deletion>> {
    const { content, keeper } = this.#parts;
    return this.#changes(
      { after: seq, limit },
      () => content.deletions.between(seq, keeper.lastSeq, filter, limit),
      ({ runId, pruned }) => (pruned ? { runId, pruned: true } : { runId }),
    );
  }

  #changes<Row extends LogRow, T>(
    { after, limit }: { after: number; limit: number },
    find: (index: RunIndex) => Row[],
    read: (row: Row) => T | undefined,
  ): Promise<Changes<T>> {
    const { keeper } = this.#parts;
    return keeper.ask((index) => {
      const rows = find(index);
      const items = rows.flatMap((row) => {
        const item = read(row);
        return item ? [{ seq: row.seq, item }] : [];
      });
      return { items, scannedTo: Math.max(rows.at(-1)?.seq ?? after, rows.length < limit ? keeper.lastSeq : 0) };
    });
  }

  onChange(listener: () => void): () => void {
    return this.#listeners.add(listener);
  }

  announce(): void {
    this.#listeners.tell();
  }
}
