import type { ForkService } from '../fork/fork-service.ts';
import { type ImportResult, importRuns } from '../import/import-runs.ts';
import type { Limits } from '../limits.ts';
import { UserError } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { RecorderMonitor } from '../recording/monitor.ts';
import type { Settings } from '../settings.ts';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import type { Logger } from '../util/logger.ts';

/** What REST and GraphQL both work through. */
export interface Services {
  store: CheckpointStore;
  forks: ForkService;
  monitor: RecorderMonitor;
  settings: Settings;
  limits: Limits;
  logger: Logger;
}

export async function requireRun({ store }: Services, runId: string, field = 'id'): Promise<DebugRun> {
  const run = await store.getRun(runId);
  if (!run) throw new UserError('NOT_FOUND', `${field}: there is no run "${runId}"`, field);
  return run;
}

export function importFrom(
  { store, settings }: Services,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<ImportResult> {
  return importRuns(store, source, { quotaBytes: settings.importQuotaMb * 1024 * 1024 });
}
