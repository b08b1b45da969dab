import type { DebugRun } from '../model/run.ts';
import { diffRuns } from './run-diff.ts';
import type { DiffCheckpoint, RunDiff } from './types.ts';
import { finishNow } from './work.ts';

/** Compares any two runs, step by step. Ids, times, durations, origins and token counts are not differences. */
export class DiffEngine {
  /** Takes checkpoints as `CheckpointStore.getCheckpoints` gives them, or written out in plain. */
  diff(
    runA: DebugRun,
    checkpointsA: readonly DiffCheckpoint[],
    runB: DebugRun,
    checkpointsB: readonly DiffCheckpoint[],
  ): RunDiff {
    return finishNow(diffRuns({ run: runA, checkpoints: checkpointsA }, { run: runB, checkpoints: checkpointsB }));
  }
}
