import type { CheckpointHeader, ContextRef } from '../../model/checkpoint.ts';
import type { DebugRun } from '../../model/run.ts';
import { addSpend, NO_SPEND, type Spend } from '../../model/usage.ts';
import type { RunFilter, RunQuery } from '../contracts/filter.ts';
import type {
  RunGroup,
  RunGrouping,
  RunStats,
  SessionQuery,
  SessionRow,
  StoreReader,
  WasteStats,
} from '../contracts/reader.ts';
import { reviewsSql } from '../spend-queries.ts';
import { paceReading } from './background.ts';
import type { DiskWriter } from './disk-writer.ts';
import type { IndexKeeper } from './index/index-keeper.ts';
import { bindingTo, type Conditions } from './index/run-filter.ts';
import { groupsOf, statsOf, wasteOf } from './index/run-stats.ts';
import { sessionsOf } from './index/sessions.ts';
import type { StoreParts } from './parts.ts';

type ReaderParts = StoreParts & { keeper: IndexKeeper; writer: DiskWriter };

export class DiskReader implements StoreReader {
  readonly #parts: ReaderParts;

  constructor(parts: ReaderParts) {
    this.#parts = parts;
  }

  async #each<Key, Value>(
    keys: readonly Key[],
    signal: AbortSignal | undefined,
    read: (key: Key) => Value | Promise<Value>,
  ): Promise<Value[]> {
    await this.#parts.keeper.ready;
    const values: Value[] = [];
    for (const key of keys) {
      await paceReading();
      signal?.throwIfAborted();
      values.push(await read(key));
    }
    return values;
  }

  runs(runIds: readonly string[], signal?: AbortSignal): Promise<(DebugRun | undefined)[]> {
    const { cache, writer } = this.#parts;
    return this.#each(runIds, signal, (runId) => {
      const stored = cache.run(runId);
      return writer.unwrittenEnd(runId, stored) ?? stored;
    });
  }

  headers(runIds: readonly string[], signal?: AbortSignal): Promise<CheckpointHeader[][]> {
    return this.#each(runIds, signal, (runId) => [...this.#parts.cache.headers(runId)]);
  }

  contents(hashes: readonly string[], signal?: AbortSignal): Promise<(string | undefined)[]> {
    return this.#parts.content.reader.read(hashes, String, signal);
  }

  values(hashes: readonly string[], signal?: AbortSignal): Promise<unknown[]> {
    return this.#parts.content.reader.read<unknown>(hashes, JSON.parse, signal);
  }

  async messageHashes(ref: ContextRef, start: number, end: number): Promise<string[]> {
    await paceReading();
    return this.#parts.content.messageHashes(ref, start, end);
  }

  locate(checkpointIds: readonly string[]): Promise<(string | undefined)[]> {
    return this.#parts.keeper.ask((index) => checkpointIds.map((id) => index.locate(id)));
  }

  contextRefs(checkpointIds: readonly string[]): Promise<(ContextRef | undefined)[]> {
    return this.#each(checkpointIds, undefined, async (checkpointId) => {
      const [runId] = await this.locate([checkpointId]);
      const line = runId === undefined ? undefined : this.#parts.cache.find(runId, checkpointId);
      return line && (line.context ?? { length: 0 });
    });
  }

  checkpointIdsStartingWith(prefix: string, limit: number): Promise<string[]> {
    return this.#parts.keeper.ask((index) => index.checkpointIdsStartingWith(prefix, limit));
  }

  query(queries: readonly RunQuery[], signal?: AbortSignal): Promise<DebugRun[][]> {
    const { keeper, cache } = this.#parts;
    return this.#each(queries, signal, async (query) => {
      for (;;) {
        const runIds = await keeper.ask((index) => index.query(query));
        const runs = await this.runs(runIds, signal);
        const gone = runIds.filter((_, at) => !runs[at]);
        if (gone.length === 0) return runs.filter((run) => run !== undefined);
        // A run was deleted meanwhile, or removed or damaged behind the store's back. Asking again keeps the page full.
        await keeper.ask(() => {
          for (const runId of gone) if (!cache.run(runId)) keeper.dropUnreadable(runId);
        });
      }
    });
  }

  count(filters: readonly RunFilter[], signal?: AbortSignal): Promise<number[]> {
    return this.#each(filters, signal, (filter) => this.#parts.keeper.ask((index) => index.count(filter)));
  }

  stats(filter: RunFilter, signal?: AbortSignal): Promise<RunStats> {
    return this.#parts.keeper.ask((index) => statsOf(index, filter, signal));
  }

  groups(filter: RunFilter, by: RunGrouping, signal?: AbortSignal): Promise<RunGroup[]> {
    return this.#parts.keeper.ask((index) => groupsOf(index, filter, by, signal));
  }

  waste(filter: RunFilter, signal?: AbortSignal): Promise<WasteStats> {
    return this.#parts.keeper.ask((index) => wasteOf(index, filter, signal));
  }

  reviewSpend(filter: RunFilter): Promise<Spend> {
    const values: Conditions['values'] = [];
    const select = reviewsSql('sqlite', filter, bindingTo(values));
    return this.#parts.keeper.ask((index) => index.db.all<Spend>(select, ...values).reduce(addSpend, NO_SPEND));
  }

  async sessions({ filter = {}, offset = 0, limit }: SessionQuery, signal?: AbortSignal): Promise<SessionRow[]> {
    return (await this.#parts.keeper.ask((index) => sessionsOf(index, filter, signal))).slice(offset, offset + limit);
  }

  async countSessions(filter: RunFilter, signal?: AbortSignal): Promise<number> {
    return (await this.#parts.keeper.ask((index) => sessionsOf(index, filter, signal))).length;
  }

  revisions(runIds: readonly string[]): Promise<(number | undefined)[]> {
    return this.#parts.keeper.ask((index) => runIds.map((runId) => index.revision(runId)));
  }
}
