import { MIB } from '../client/amounts.ts';
import type { DebugRun } from '../model/run.ts';
import type { Store } from './contracts/store.ts';

/** Room is made for more than the next trial, because each round of deleting has a cost of its own. */
const KEPT_SHARE = 0.9;
const PAGE = 200;

type QuotaStore = Pick<Store, 'reader' | 'upkeep' | 'experiments'>;

const underWay = new WeakMap<QuotaStore, Promise<boolean>>();

export const forkQuotaIsFull = (quotaMb: number): string =>
  `The stored forks take their whole quota of ${quotaMb} MiB, and no finished trial is left to make room. ` +
  'Delete some with `ocdt delete`, or raise forkQuotaMb.';

/** The runs of finished trials that nothing needs, oldest first. Their verdicts are kept with their experiments. */
async function* spareTrials({ reader, experiments }: QuotaStore): AsyncGenerator<string> {
  // An experiment that starts or resumes after this has unjudged trials too.
  const startedBefore = Date.now();
  const all = await experiments.list();
  // An experiment goes when its source does, and a trial can be the source of one.
  const sources = new Set(all.flatMap((experiment) => experiment.sourceRunIds));
  const judged = new Map<string, Set<string | undefined>>();
  for (const { experimentId, status } of all) {
    if (status !== 'running') continue;
    judged.set(experimentId, new Set((await experiments.trials(experimentId)).map((trial) => trial.runId)));
  }
  const filter = { isFork: true, pinned: false, includeTrials: true, startedBefore };
  let page: DebugRun[] = [];
  do {
    [page = []] = await reader.query([{ filter, first: 'oldest', newerThan: page.at(-1), limit: PAGE }]);
    for (const { runId, experimentId, status } of page) {
      if (experimentId === undefined || status === 'running' || sources.has(runId)) continue;
      if (judged.get(experimentId)?.has(runId) ?? true) yield runId;
    }
  } while (page.length === PAGE);
}

async function deleteOldTrials(store: QuotaStore, quotaBytes: number): Promise<boolean> {
  const trials = spareTrials(store);
  for (let batchSize = 1, isLast = false; ; ) {
    const before = (await store.upkeep.status()).forkBytes;
    if (isLast || before <= quotaBytes * KEPT_SHARE) return before < quotaBytes;
    const batch: string[] = [];
    while (batch.length < batchSize && !isLast) {
      const next = await trials.next();
      if (next.done) isLast = true;
      else batch.push(next.value);
    }
    if (batch.length > 0) await store.upkeep.deleteRuns(batch);
    // Trials differ in size, so the batches grow only while much is left to free.
    const after = (await store.upkeep.status()).forkBytes;
    const needed = (batch.length * (after - quotaBytes * KEPT_SHARE)) / Math.max(1, before - after);
    batchSize = Math.max(1, Math.min(Math.ceil(needed), 4 * batchSize, PAGE));
  }
}

/** Deletes the oldest trials once the forks have reached their quota. False if that does not bring them under it. */
export async function makeRoomForForks(store: QuotaStore, quotaMb: number): Promise<boolean> {
  if ((await store.upkeep.status()).forkBytes < quotaMb * MIB) return true;
  const job = underWay.get(store) ?? deleteOldTrials(store, quotaMb * MIB).finally(() => underWay.delete(store));
  underWay.set(store, job);
  return job;
}

/** Whether the next fork would be refused. It deletes nothing. */
export async function forksAreOutOfQuota(store: QuotaStore, quotaMb: number): Promise<boolean> {
  if ((await store.upkeep.status()).forkBytes < quotaMb * MIB) return false;
  return (await spareTrials(store).next()).done === true;
}
