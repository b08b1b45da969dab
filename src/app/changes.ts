import { UserError } from '../model/errors.ts';
import type { AppContext } from './services.ts';

const DELETIONS_PER_READ = 1000;

/** Where a follower of the store's changes starts: after its cursor, or else now. */
export async function startOfChanges({ services }: AppContext, after: number | undefined): Promise<number> {
  const latest = await services.store.changes.latestSeq();
  if (after === undefined || after <= latest) return after ?? latest;
  throw new UserError(
    'INVALID_INPUT',
    'after: that cursor lies past the end of this store, so it is from another',
    'after',
  );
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
