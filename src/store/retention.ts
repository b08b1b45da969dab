import { z } from 'zod';
import { messageOf } from '../model/errors.ts';
import { validate } from '../model/validate.ts';
import type { Settings } from '../settings.ts';
import type { Logger } from '../util/logger.ts';
import type { CheckpointStore } from './checkpoint-store.ts';

const HOUR_MS = 60 * 60 * 1000;
const MIB = 1024 * 1024;
/** Lets the gateway finish starting first. */
const FIRST_PRUNE_MS = 5000;

const limit = z.number().nonnegative().optional();
const pruneSchema = z.object({ maxAgeDays: limit, maxSizeMb: limit, dryRun: z.boolean().optional() });

/**
 * Deletes runs, oldest first, until none started more than `maxAgeDays` ago and the store fits in `maxSizeMb`.
 * Pinned and running runs stay. `freedBytes` is worked out beforehand, so a dry run gives the same figure.
 */
export async function prune(
  store: CheckpointStore,
  options: { maxAgeDays?: number; maxSizeMb?: number; dryRun?: boolean },
): Promise<{ runIds: string[]; freedBytes: number }> {
  const { maxAgeDays = Infinity, maxSizeMb = Infinity, dryRun } = validate(pruneSchema, options, 'options');
  const backend = await store.current();
  const cutoff = Date.now() - maxAgeDays * 24 * HOUR_MS;
  const [[oldest] = []] = await backend.query([
    { filter: { pinned: false, includeTrials: true }, first: 'oldest', limit: 1 },
  ]);
  const onDisk = Object.values((await backend.status()).bytes).reduce((sum, bytes) => sum + bytes);
  if (!oldest || (oldest.startedAt >= cutoff && onDisk <= maxSizeMb * MIB)) return { runIds: [], freedBytes: 0 };

  const footprint = await backend.footprint();
  const chosen = new Map<string, number>();
  let size = footprint.bytes;
  for (const { runId, startedAt, bytes } of footprint.deletable) {
    if (startedAt >= cutoff && size <= maxSizeMb * MIB && maxSizeMb > 0) break;
    chosen.set(runId, bytes);
    size -= bytes;
  }
  const runIds = dryRun ? [...chosen.keys()] : await backend.deleteRuns([...chosen.keys()]);
  return { runIds, freedBytes: runIds.reduce((sum, runId) => sum + (chosen.get(runId) ?? 0), 0) };
}

/** Applies the limits soon after start, and then hourly. Gives the function that ends this. */
export function startRetention(store: CheckpointStore, limits: Settings['retention'], logger: Logger): () => void {
  let stopped = limits.maxAgeDays === undefined && limits.maxSizeMb === undefined;
  let timer: NodeJS.Timeout | undefined;
  const schedule = (delayMs: number): void => {
    if (!stopped) timer = setTimeout(apply, delayMs).unref();
  };
  const apply = async (): Promise<void> => {
    try {
      const { runIds, freedBytes } = await prune(store, limits);
      const freed = (freedBytes / MIB).toFixed(1);
      if (runIds.length > 0) logger.info(`Retention deleted ${runIds.length} runs, and freed about ${freed} MiB.`);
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
