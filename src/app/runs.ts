import { compareRuns } from '../diff/compare-runs.ts';
import type { RunDiff } from '../diff/types.ts';
import { answeringRunOf } from '../fork/subagents.ts';
import type { Checkpoint } from '../model/checkpoint.ts';
import { noSuchRun } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { RunFilter, RunPosition } from '../store/contracts/filter.ts';
import { withContent } from '../store/reading.ts';
import type { AppContext } from './services.ts';

const PAGE_SIZE = 100;

/** `field` is the input that named the run. */
export async function requireRun({ services }: AppContext, runId: string, field?: string): Promise<DebugRun> {
  const run = await services.store.getRun(runId);
  if (!run) throw noSuchRun(runId, field);
  return run;
}

/** The newest turn recorded here, by the order of recording, which no change of the clock upsets. If it delegated, the one that holds its answer. */
export async function lastRun({ services }: AppContext): Promise<DebugRun | undefined> {
  const filter: RunFilter = { mode: 'live', hideHeartbeats: true, background: false };
  const [runs] = await services.store.reader.query([{ filter, order: 'written', limit: 1 }]);
  return runs?.[0] && answeringRunOf(services.store.reader, runs[0]);
}

/** Newest first. Each page is read when it is asked for. */
export async function listRuns(
  { services }: AppContext,
  filter: RunFilter,
  limit = Number.POSITIVE_INFINITY,
): Promise<AsyncIterable<DebugRun[]>> {
  const reader = await services.store.current();
  async function* pages(): AsyncIterable<DebugRun[]> {
    let olderThan: RunPosition | undefined;
    for (let left = limit; left > 0; left -= PAGE_SIZE) {
      const [runs = []] = await reader.query([{ filter, olderThan, limit: Math.min(left, PAGE_SIZE) }]);
      yield runs;
      if (runs.length < PAGE_SIZE) return;
      olderThan = runs.at(-1);
    }
  }
  return pages();
}

/** Hands `read` the run's checkpoints with their content. They stay whole until it is done, even if the run is deleted. */
export async function readCheckpoints(
  context: AppContext,
  runId: string,
  read: (pages: AsyncIterable<Checkpoint[]>) => Promise<void>,
): Promise<void> {
  const { store } = context.services;
  const reader = await store.current();
  const release = store.upkeep.holdContent(runId);
  try {
    const [headers = []] = await reader.headers([runId]);
    // Asked second: a deleted run has no headers, and would pass for one with no checkpoints.
    await requireRun(context, runId, 'id');
    async function* pages(): AsyncIterable<Checkpoint[]> {
      for (let start = 0; start < headers.length; start += PAGE_SIZE) {
        yield withContent(reader, headers.slice(start, start + PAGE_SIZE));
      }
    }
    await read(pages());
  } finally {
    release();
  }
}

export async function diffRuns(context: AppContext, idA: string, idB: string): Promise<RunDiff> {
  const diff = await compareRuns(context.services.store, idA, idB, context.gone);
  // A run that was deleted meanwhile was read with steps missing.
  await requireRun(context, idA);
  await requireRun(context, idB);
  return diff;
}
