import { z } from 'zod';
import { UserError, validate } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import { prune } from '../store/retention.ts';
import { realPathOf } from '../workspace/snapshots/private-paths.ts';
import { type ScrubbedPath, scrubSnapshots as scrub } from '../workspace/snapshots/scrub.ts';
import { requireToken } from './caller.ts';
import { requireRun } from './runs.ts';
import type { AppContext } from './services.ts';

export interface PruneRequest {
  maxAgeDays?: number;
  maxSizeMb?: number;
  dryRun: boolean;
}

const limit = z.number().nonnegative().optional();
const limitsSchema = z.object({ maxAgeDays: limit, maxSizeMb: limit });

export async function deleteRun({ services, caller }: AppContext, runId: string): Promise<void> {
  requireToken(caller, 'Deleting a run');
  await services.store.upkeep.deleteRun(runId);
}

export async function pinRun(context: AppContext, runId: string, pinned: boolean): Promise<DebugRun> {
  requireToken(context.caller, 'Pinning a run');
  await context.services.store.updateRun(runId, { pinned });
  return requireRun(context, runId, 'runId');
}

/** With no limit in the request, those of the config apply. */
export async function pruneRuns(
  { services: { store, settings, mirror }, caller }: AppContext,
  { dryRun, ...given }: PruneRequest,
): Promise<{ runIds: string[]; freedBytes: number; notCopied?: string[] }> {
  requireToken(caller, 'Pruning');
  const limits = [validate(limitsSchema, given, 'input'), settings.retention].find(
    ({ maxAgeDays, maxSizeMb }) => (maxAgeDays ?? maxSizeMb) !== undefined,
  );
  if (!limits) {
    throw new UserError('INVALID_INPUT', 'Give maxAgeDays or maxSizeMb: the config sets no retention limit.');
  }
  return prune(store, { ...limits, dryRun }, { copiedUpTo: mirror?.copiedUpTo() });
}

export async function scrubSnapshots(
  { services: { store, settings }, caller }: AppContext,
  { dryRun }: { dryRun: boolean },
): Promise<ScrubbedPath[]> {
  requireToken(caller, 'Scrubbing snapshots');
  const reader = await store.current();
  const workspaceOf = async (runId: string): Promise<string | undefined> => {
    const [run] = await reader.runs([runId]);
    return run?.workspaceDir === undefined || run.mode === 'import' ? undefined : realPathOf(run.workspaceDir);
  };
  return scrub(store.files, { exclude: settings.workspace.exclude, dryRun, workspaceOf });
}
