import DataLoader from 'dataloader';
import { compareRuns } from '../src/diff/compare-runs.ts';
import type { RunDiff } from '../src/diff/types.ts';
import type { CheckpointHeader } from '../src/model/checkpoint.ts';
import { UserError } from '../src/model/errors.ts';
import { checkpointIdOfToolCall } from '../src/model/ids.ts';
import type { DebugRun } from '../src/model/run.ts';
import type { ToolStep } from '../src/model/steps.ts';
import type { RunFilter, RunQuery } from '../src/store/backend.ts';
import type { CheckpointStore } from '../src/store/checkpoint-store.ts';
import { readValues } from '../src/store/reading.ts';
import { Timeline } from './timeline.ts';

const byValue = { cacheKeyFn: (key: unknown): string => JSON.stringify(key) };

/** One request's reads from the store: those asked for together go as one batch, and none is made twice. */
export class Loaders {
  readonly #runs: DataLoader<string, DebugRun | undefined>;
  readonly #timelines: DataLoader<string, Timeline>;
  readonly #owners: DataLoader<string, string | undefined>;
  readonly #values: DataLoader<string, unknown>;
  readonly queries: DataLoader<RunQuery, DebugRun[], string>;
  readonly counts: DataLoader<RunFilter, number, string>;
  readonly revisions: DataLoader<string, number | undefined>;
  readonly diffs: DataLoader<readonly [string, string], RunDiff, string>;

  constructor(store: CheckpointStore) {
    this.#runs = new DataLoader((ids) => store.backend.runs(ids));
    this.#timelines = new DataLoader(async (ids) =>
      (await store.backend.headers(ids)).map((headers) => new Timeline(headers)),
    );
    this.#owners = new DataLoader((ids) => store.backend.locate(ids));
    this.#values = new DataLoader((hashes) => readValues(store.backend, hashes));
    this.queries = new DataLoader<RunQuery, DebugRun[], string>((queries) => store.backend.query(queries), byValue);
    this.counts = new DataLoader<RunFilter, number, string>((filters) => store.backend.count(filters), byValue);
    this.revisions = new DataLoader((ids) => store.backend.revisions(ids));
    this.diffs = new DataLoader<readonly [string, string], RunDiff, string>(async (pairs) => {
      const diffs: (RunDiff | Error)[] = [];
      // One at a time, as each holds two whole runs in memory.
      for (const [a, b] of pairs) diffs.push(await compareRuns(store, a, b).catch((error: Error) => error));
      return diffs;
    }, byValue);
  }

  /** Forgets all that was read: after a mutation, and before each event of a subscription. */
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
  }

  async run(runId: string | undefined): Promise<DebugRun | undefined> {
    return runId ? this.#runs.load(runId) : undefined;
  }

  /** For a link that cannot be null. */
  async runOf({ runId }: { runId: string }): Promise<DebugRun> {
    const run = await this.#runs.load(runId);
    if (!run) throw new UserError('NOT_FOUND', `The run "${runId}" has been deleted.`);
    return run;
  }

  timeline({ runId }: { runId: string }): Promise<Timeline> {
    return this.#timelines.load(runId);
  }

  /** Stored content, by hash. */
  async value(hash: string | undefined): Promise<unknown> {
    return hash === undefined ? undefined : this.#values.load(hash);
  }

  async checkpoint(id: string | undefined): Promise<CheckpointHeader | undefined> {
    return (await this.#find(id))?.checkpoint;
  }

  async toolCall(id: string | undefined): Promise<ToolStep<CheckpointHeader> | undefined> {
    const step = (await this.#find(id === undefined ? undefined : checkpointIdOfToolCall(id)))?.step;
    return step?.kind === 'tool' && step.id === id ? step : undefined;
  }

  async #find(checkpointId: string | undefined): Promise<ReturnType<Timeline['find']>> {
    if (checkpointId === undefined) return undefined;
    const runId = await this.#owners.load(checkpointId);
    return runId === undefined ? undefined : (await this.#timelines.load(runId)).find(checkpointId);
  }
}
