import { setImmediate } from 'node:timers/promises';
import {
  type ListedRunFragment,
  RunChangesDocument,
  RunDetailsDocument,
  type RunDetailsFragment,
  type RunFilter,
  type RunOrder,
  RunStatusDocument,
  RunsDocument,
  TimelineDocument,
  type TimelineRowFragment,
} from '../generated/graphql.ts';
import { existing } from './ids.ts';
import { collect } from './pages.ts';
import { Outage, type Service } from './service.ts';

const POLL_MS = 3000;

export function listRuns(
  service: Service,
  filter: RunFilter,
  limit: number,
  orderBy?: RunOrder,
): Promise<{ items: ListedRunFragment[]; more: boolean }> {
  return collect(async (page) => (await service.request(RunsDocument, { filter, orderBy, ...page })).runs, limit);
}

export async function readRun(service: Service, id: string): Promise<RunDetailsFragment> {
  return existing((await service.request(RunDetailsDocument, { id })).run, id);
}

export function readTimeline(
  service: Service,
  id: string,
  after?: string,
): Promise<{ items: TimelineRowFragment[]; cursor: string | undefined }> {
  const read = async (page: { first: number }) =>
    (await service.request(TimelineDocument, { id, ...page })).run?.checkpoints;
  return collect(read, Number.POSITIVE_INFINITY, after);
}

export interface Following {
  signal: AbortSignal;
  onCheckpoint?(checkpoint: TimelineRowFragment): void;
  /** Told once of each thing that a fork waits for a person to do. */
  onWaiting?(what: string): void;
  onConnectionChange?(connected: boolean): void;
}

/**
 * Follows a run from its start until it ends or the signal is aborted. It goes by the run's status, because a run
 * that a crash cut short has no last checkpoint.
 */
export async function followRun(service: Service, runId: string, following: Following): Promise<void> {
  const { signal, onCheckpoint } = following;
  const outage = new Outage(following.onConnectionChange);
  const ended = new AbortController();
  const options = outage.options(signal, ended.signal);
  // On a full disk a run reads as ended, but no change can be written to announce it.
  const poll = setInterval(() => {
    service.request(RunStatusDocument, { id: runId }, { signal: ended.signal }).then(
      ({ run }) => run?.status !== 'RUNNING' && ended.abort(),
      // The subscription reports an outage.
      () => {},
    );
  }, POLL_MS);
  let cursor: string | undefined;
  const catchUp = async (): Promise<void> => {
    if (!onCheckpoint) return;
    const added = await readTimeline(service, runId, cursor);
    cursor = added.cursor;
    for (const checkpoint of added.items) {
      onCheckpoint(checkpoint);
      // The service closes an idle connection. If a long print kept that from being noticed, the next request would fail.
      await setImmediate();
    }
  };
  let waitingFor: string | null | undefined;
  try {
    for await (const { runUpdated } of service.subscribe(RunChangesDocument, { runId, after: '0' }, options)) {
      await catchUp();
      if (runUpdated.status !== 'RUNNING') return;
      const wait = runUpdated.fork?.waitingFor;
      if (wait && wait !== waitingFor) following.onWaiting?.(wait);
      waitingFor = wait;
    }
    if (ended.signal.aborted) return await catchUp();
  } finally {
    ended.abort();
    clearInterval(poll);
    outage.stopWatching();
  }
  outage.throwIfTooLong(service);
}
