import type { CheckpointHeader } from '../../model/checkpoint.ts';
import type { DebugRun } from '../../model/run.ts';
import type { RunFilter } from './filter.ts';

/** What was written after a sequence number, in order. Go on from `scannedTo`; there is no more once it stops rising. */
export interface Changes<T> {
  items: { seq: number; item: T }[];
  scannedTo: number;
}

export interface Deletion {
  runId: string;
  /** It went with `deleteRuns`, to make room, so a mirror keeps its copy. A store that nobody mirrors need not say. */
  pruned?: boolean;
}

/** Every change has a sequence number. They become visible in rising order, and none is used twice. */
export interface ChangeFeed {
  /** The highest sequence number that can be read. It never falls, not even across a crash. */
  latestSeq(): Promise<number>;
  checkpointsAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<CheckpointHeader>>;
  /** A run that changed several times comes once, as it is now. */
  runsChangedAfter(seq: number, filter: RunFilter, limit: number): Promise<Changes<DebugRun>>;
  /** A deleted run leaves only its id, so little of a filter applies. */
  deletionsAfter(
    seq: number,
    filter: Pick<RunFilter, 'runId' | 'includeTrials'>,
    limit: number,
  ): Promise<Changes<Deletion>>;
  /** Calls the listener whenever more may be there to read. Gives the function that ends this. */
  onChange(listener: () => void): () => void;
}
