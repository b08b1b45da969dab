import DataLoader from 'dataloader';
import { LRUCache } from 'lru-cache';
import type { RunDiff } from '../diff/types.ts';
import type { CheckpointHeader } from '../model/checkpoint.ts';
import { noSuchRun } from '../model/errors.ts';
import { checkpointIdOfToolCall } from '../model/ids.ts';
import type { DebugRun } from '../model/run.ts';
import type { ToolStep } from '../model/steps.ts';
import { Timeline } from '../model/timeline.ts';
import type { RunFilter, RunQuery } from '../store/contracts/filter.ts';
import { readValues } from '../store/reading.ts';
import { diffRuns } from './runs.ts';
import type { AppContext } from './services.ts';

/** Content can be of any size, so a request reads and keeps only so much of it at a time. */
const VALUES_AT_ONCE = 500;
/** A text longer than this is read alone, and not kept. */
const LARGE_TEXT = 64 * 1024;

const byValue = { cacheKeyFn: (key: unknown): string => JSON.stringify(key) };

/** Does work that can read much after the request's other such work. */
type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

/** The first argument of a use case that one request may need many times. */
export interface ReadContext extends AppContext {
  loaders: Loaders;
}

/** One request's reads from the store: those asked for together go as one batch, and none is made twice. */
export class Loaders {
  readonly inTurn: InTurn;
  /** The runs that the answer has drawn on. */
  readonly runsRead = new Set<string>();
  readonly #runs: DataLoader<string, DebugRun | undefined>;
  readonly #timelines: DataLoader<string, Timeline>;
  readonly #owners: DataLoader<string, string | undefined>;
  readonly #values: DataLoader<string, unknown>;
  readonly #largeValues: DataLoader<string, unknown>;
  readonly queries: DataLoader<RunQuery, DebugRun[], string>;
  readonly counts: DataLoader<RunFilter, number, string>;
  readonly revisions: DataLoader<string, number | undefined>;
  readonly diffs: DataLoader<readonly [string, string], RunDiff, string>;

  constructor(context: AppContext, inTurn: InTurn) {
    this.inTurn = inTurn;
    const { gone } = context;
    const { store } = context.services;
    this.#runs = new DataLoader((ids) => store.reader.runs(this.#noted(ids), gone));
    this.#timelines = new DataLoader(async (ids) =>
      (await store.reader.headers(this.#noted(ids), gone)).map((headers) => new Timeline(headers)),
    );
    this.#owners = new DataLoader((ids) => store.reader.locate(ids));
    const values = (hashes: readonly string[]): Promise<unknown[]> => inTurn(() => readValues(store.reader, hashes));
    this.#largeValues = new DataLoader(values, { batch: false, cache: false });
    this.#values = new DataLoader(values, {
      maxBatchSize: VALUES_AT_ONCE,
      cacheMap: new LRUCache<string, Promise<unknown>>({ max: VALUES_AT_ONCE }),
    });
    this.queries = new DataLoader<RunQuery, DebugRun[], string>(async (queries) => {
      const answers = await store.reader.query(queries, gone);
      this.#noted(answers.flat().map((run) => run.runId));
      return answers;
    }, byValue);
    this.counts = new DataLoader<RunFilter, number, string>((filters) => store.reader.count(filters, gone), byValue);
    this.revisions = new DataLoader((ids) => store.reader.revisions(ids));
    this.diffs = new DataLoader<readonly [string, string], RunDiff, string>(
      (pairs) => Promise.all(pairs.map(([a, b]) => inTurn(() => diffRuns(context, a, b)))),
      { ...byValue, batch: false },
    );
  }

  /** Forgets all that was read, once the store may have changed. */
  clear(): void {
    const loaders = [
      this.#runs,
      this.#timelines,
      this.#owners,
      this.#values,
      this.queries,
      this.counts,
      this.revisions,
      this.diffs,
    ];
    for (const loader of loaders) loader.clearAll();
    this.runsRead.clear();
  }

  async run(runId: string | undefined): Promise<DebugRun | undefined> {
    return runId ? this.#runs.load(runId) : undefined;
  }

  /** For a link that cannot be null. */
  async runOf({ runId }: { runId: string }): Promise<DebugRun> {
    const run = await this.#runs.load(runId);
    if (!run) throw noSuchRun(runId);
    return run;
  }

  timeline({ runId }: { runId: string }): Promise<Timeline> {
    return this.#timelines.load(runId);
  }

  /** Stored content, by hash. `size` is the length of its text, where that is known. */
  async value(hash: string | undefined, size = 0): Promise<unknown> {
    return hash === undefined ? undefined : (size > LARGE_TEXT ? this.#largeValues : this.#values).load(hash);
  }

  async checkpoint(id: string | undefined): Promise<CheckpointHeader | undefined> {
    if (id === undefined) return undefined;
    const runId = await this.#owners.load(id);
    return runId === undefined ? undefined : (await this.timeline({ runId })).checkpoint(id);
  }

  async toolCall(id: string | undefined): Promise<ToolStep<CheckpointHeader> | undefined> {
    const checkpoint = await this.checkpoint(id === undefined ? undefined : checkpointIdOfToolCall(id));
    const step = checkpoint && (await this.timeline(checkpoint)).stepAt(checkpoint);
    return step?.kind === 'tool' && step.id === id ? step : undefined;
  }

  #noted(runIds: readonly string[]): readonly string[] {
    for (const runId of runIds) this.runsRead.add(runId);
    return runIds;
  }
}
