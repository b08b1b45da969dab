import type { CheckpointHeader } from '../../../model/checkpoint.ts';
import type { DebugRun } from '../../../model/run.ts';

export const RUN_COLUMNS = 'runs.doc, runs.pinned_here';
export const CHECKPOINT_COLUMNS = 'checkpoints.doc, checkpoints.seq, checkpoints.position';

export interface RunRow {
  doc: string;
  pinned_here: boolean | null;
}

export interface CheckpointRow {
  doc: string;
  seq: number;
  position: number;
}

export function runOf({ doc, pinned_here: pinned }: RunRow): DebugRun {
  const run = JSON.parse(doc) as DebugRun;
  return pinned === null ? run : { ...run, pinned };
}

export const headerOf = ({ doc, seq, position }: CheckpointRow): CheckpointHeader =>
  Object.assign(JSON.parse(doc) as CheckpointHeader, { seq, index: position });
