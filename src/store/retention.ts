import { z } from 'zod';
import { DAY_MS, HOUR_MS, inMib, MIB } from '../client/amounts.ts';
import { messageOf, validate } from '../model/errors.ts';
import type { Settings } from '../settings.ts';
import type { Logger } from '../util/logger.ts';
import type { Store } from './contracts/store.ts';

type PrunedStore = Pick<Store, 'current' | 'reader' | 'upkeep'>;

/** Lets the gateway finish starting first. */
const FIRST_PRUNE_MS = 5000;

const limit = z.number().nonnegative().optional();
const pruneSchema = z.object({ maxAgeDays: limit, maxSizeMb: limit, dryRun: z.boolean().optional() });

export interface Pruned {
  runIds: string[];
  freedBytes: number;
  /** With a mirror: the runs that were due to go though it did not have all of them yet. */
  notCopied?: string[];
}

export interface MirrorState {
  /** The sequence number up to which the store is copied. Left out where there is no mirror. */
  copiedUpTo?: number;
  mayDropUncopied?(runId: string): boolean;
}

async function uncopiedAmong(store: PrunedStore, runIds: string[], copied: number): Promise<string[]> {
  const revisions = await store.reader.revisions(runIds);
  const behind = runIds.filter((_, at) => (revisions[at] ?? 0) > copied);
  // Trials are never copied.
  return (await store.reader.runs(behind)).flatMap((run) => (run && run.experimentId === undefined ? [run.runId] : []));
}

/**
 * Deletes the runs that started more than `maxAgeDays` ago, and then more until the store fits in `maxSizeMb`: forks
 * and trials before recordings, and the oldest first. Runs that are pinned, running or in use stay. `freedBytes` is
 * worked out beforehand, so a dry run gives the same figure; it leaves out a run that could not be freed after all.
 */
export async function prune(
  store: PrunedStore,
  options: { maxAgeDays?: number; maxSizeMb?: number; dryRun?: boolean },
  { copiedUpTo, mayDropUncopied = () => true }: MirrorState = {},
): Promise<Pruned> {
  const { maxAgeDays = Infinity, maxSizeMb = Infinity, dryRun } = validate(pruneSchema, options, 'options');
  const reader = await store.current();
  const { upkeep } = store;
  const cutoff = Date.now() - maxAgeDays * DAY_MS;
  const [[oldest] = []] = await reader.query([
    { filter: { pinned: false, includeTrials: true }, first: 'oldest', limit: 1 },
  ]);
  const onDisk = Object.values((await upkeep.status()).bytes).reduce((sum, bytes) => sum + bytes);
  if (!oldest || (oldest.startedAt >= cutoff && onDisk <= maxSizeMb * MIB)) return { runIds: [], freedBytes: 0 };

  const footprint = await upkeep.footprint(cutoff);
  const chosen = new Map<string, number>();
  let size = footprint.bytes;
  for (const { runId, startedAt, bytes } of footprint.deletable) {
    if (startedAt >= cutoff && size <= maxSizeMb * MIB && maxSizeMb > 0) break;
    chosen.set(runId, bytes);
    size -= bytes;
  }
  const notCopied = copiedUpTo === undefined ? undefined : await uncopiedAmong(store, [...chosen.keys()], copiedUpTo);
  for (const runId of notCopied ?? []) if (!mayDropUncopied(runId)) chosen.delete(runId);
  const runIds = dryRun ? [...chosen.keys()] : await upkeep.deleteRuns([...chosen.keys()]);
  for (const runId of dryRun ? [] : await upkeep.unfreed()) chosen.delete(runId);
  return {
    runIds,
    freedBytes: runIds.reduce((sum, runId) => sum + (chosen.get(runId) ?? 0), 0),
    ...(notCopied && { notCopied }),
  };
}

/** Applies the limits soon after start, and then hourly. Gives the function that ends this. */
export function startRetention(
  store: PrunedStore,
  limits: Settings['retention'],
  logger: Logger,
  copiedUpTo: () => number | undefined = () => undefined,
): () => void {
  let stopped = limits.maxAgeDays === undefined && limits.maxSizeMb === undefined;
  let warned = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const schedule = (delayMs: number): void => {
    if (!stopped) timer = setTimeout(apply, delayMs).unref();
  };
  const apply = async (): Promise<void> => {
    try {
      const mirror: MirrorState = { copiedUpTo: copiedUpTo(), mayDropUncopied: (runId) => warned.has(runId) };
      const { runIds, freedBytes, notCopied = [] } = await prune(store, limits, mirror);
      const spared = notCopied.filter((runId) => !warned.has(runId));
      const lost = notCopied.length - spared.length;
      if (lost > 0) logger.warn(`Retention dropped ${lost} runs that the mirror had not copied.`);
      if (spared.length > 0) {
        logger.warn(
          `In an hour, retention will drop ${spared.length} runs that the mirror has not copied yet. Fix the mirror, or raise the limits.`,
        );
      }
      warned = new Set(spared);
      const freed = inMib(freedBytes);
      if (runIds.length > 0) logger.info(`Retention deleted ${runIds.length} runs, and freed about ${freed}.`);
    } catch (error) {
      if (!stopped) logger.warn(`Retention could not be applied: ${messageOf(error)}`);
    }
    schedule(HOUR_MS);
  };
  schedule(FIRST_PRUNE_MS);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
