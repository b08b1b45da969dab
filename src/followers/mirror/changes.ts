import type { CheckpointHeader } from '../../model/checkpoint.ts';
import type { DebugRun } from '../../model/run.ts';
import type { ChangeFeed, Deletion } from '../../store/contracts/change-feed.ts';
import type { StoreReader } from '../../store/contracts/reader.ts';

const LIMIT = 1000;
const RUNS_WITHOUT_STEPS = 32;
const MAX_TEXT_LENGTH = 8 * 1024 * 1024;

/** All that happened in a store between two sequence numbers. */
export interface Stretch {
  end: number;
  /** Whether changes are known to follow it. */
  hasMore: boolean;
  /** In their order. One without a checkpoint changed only its run. */
  changes: { seq: number; runId: string; checkpoint?: CheckpointHeader }[];
  /** Each run that changed. */
  runs: Map<string, DebugRun>;
  deletions: Deletion[];
}

/** A run that has moved on since must not read as ended, or as longer, before its steps have arrived. */
function asOf(run: DebugRun, last: CheckpointHeader): DebugRun {
  const checkpoints = last.index + 1;
  if (!run.totals || checkpoints >= run.totals.checkpoints) return run;
  return { ...run, status: 'running', endedAt: undefined, error: undefined, totals: { ...run.totals, checkpoints } };
}

/** The next changes after the cursor, as many as make one batch. Trials are left out. */
export async function readStretch(feed: ChangeFeed, reader: StoreReader, cursor: number): Promise<Stretch> {
  const steps = await feed.checkpointsAfter(cursor, {}, LIMIT);
  // Where the steps fill the batch, runs far beyond them would be read for nothing.
  const runLimit =
    steps.items.length < LIMIT ? LIMIT : new Set(steps.items.map(({ item }) => item.runId)).size + RUNS_WITHOUT_STEPS;
  const changed = await feed.runsChangedAfter(cursor, {}, runLimit);
  const deleted = await feed.deletionsAfter(cursor, {}, LIMIT);
  let length = 0;
  const heavy = steps.items.find(({ item }) => {
    length += Number(item.size) || 0;
    return length >= MAX_TEXT_LENGTH;
  });
  const end = Math.min(steps.scannedTo, changed.scannedTo, deleted.scannedTo, heavy?.seq ?? Infinity);
  const [checkpoints, changedRuns, deletions] = [
    upTo(end, steps.items),
    upTo(end, changed.items),
    upTo(end, deleted.items),
  ];

  const runs = new Map(changedRuns.map(({ item }) => [item.runId, item]));
  const ahead = new Map(checkpoints.filter(({ item }) => !runs.has(item.runId)).map(({ item }) => [item.runId, item]));
  for (const run of await reader.runs([...ahead.keys()])) {
    if (run) runs.set(run.runId, asOf(run, ahead.get(run.runId) as CheckpointHeader));
  }
  const changes = [
    ...checkpoints.map(({ seq, item }) => ({ seq, runId: item.runId, checkpoint: item })),
    ...changedRuns.map(({ seq, item }) => ({ seq, runId: item.runId })),
  ];
  return {
    end,
    hasMore: end < Math.max(steps.scannedTo, changed.scannedTo, deleted.scannedTo),
    changes: changes.filter(({ runId }) => runs.has(runId)).sort((a, b) => a.seq - b.seq),
    runs,
    deletions: deletions.map(({ item }) => item),
  };
}

const upTo = <T extends { seq: number }>(end: number, items: T[]): T[] => items.filter(({ seq }) => seq <= end);
