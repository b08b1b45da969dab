import type { CheckpointHeader } from '../model/checkpoint.ts';
import { invalidInput } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { Changes, Deletion } from '../store/contracts/change-feed.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import type { ReadContext } from './loaders.ts';
import type { AppContext } from './services.ts';

const DELETIONS_PER_READ = 1000;

/** Where a follower of the store's changes starts: after its cursor, or else now. */
export async function startOfChanges({ services }: AppContext, after: number | undefined): Promise<number> {
  const latest = await services.store.changes.latestSeq();
  if (after === undefined || after <= latest) return after ?? latest;
  throw invalidInput('after', 'that cursor lies past the end of this store, so it is from another');
}

/** Whether one of these runs was deleted after that sequence number. */
export async function anyDeletedSince(
  { services }: AppContext,
  seq: number,
  runIds: ReadonlySet<string>,
): Promise<boolean> {
  for (let position = seq; ; ) {
    const { items, scannedTo } = await services.store.changes.deletionsAfter(
      position,
      { includeTrials: true },
      DELETIONS_PER_READ,
    );
    if (items.some(({ item }) => runIds.has(item.runId))) return true;
    if (items.length < DELETIONS_PER_READ) return false;
    position = scannedTo;
  }
}

export const latestChange = ({ services }: AppContext): Promise<number> => services.store.changes.latestSeq();

/** Something that can be followed by a position in its order. */
export interface Feed<T> {
  read(after: number, limit: number): Promise<Changes<T>>;
  onChange(listener: () => void): () => void;
  /** An item is skipped unless this holds when its turn comes. */
  isDue?(item: T): Promise<boolean>;
}

/** The changes to the runs that fit. */
export function feedsOf(
  { services, loaders }: ReadContext,
  filter: RunFilter,
): { checkpoints: Feed<CheckpointHeader>; runs: Feed<DebugRun>; deletions: Feed<Deletion> } {
  const { changes } = services.store;
  const onChange = (listener: () => void): (() => void) => changes.onChange(listener);
  // An item can wait for a slow subscriber while its run is deleted.
  const isDue = async ({ runId }: { runId: string }): Promise<boolean> => (await loaders.run(runId)) !== undefined;
  return {
    checkpoints: { onChange, isDue, read: (after, limit) => changes.checkpointsAfter(after, filter, limit) },
    runs: { onChange, isDue, read: (after, limit) => changes.runsChangedAfter(after, filter, limit) },
    deletions: { onChange, read: (after, limit) => changes.deletionsAfter(after, filter, limit) },
  };
}
