import type { PlanReport } from '../fork/fork-service.ts';
import type { DebugRun } from '../model/run.ts';
import { requireToken } from './caller.ts';
import { requireRun } from './runs.ts';
import type { AppContext } from './services.ts';

/** Runs nothing, and needs no token. Only a caller who has it is told the names of files. */
export function planFork({ services, caller }: AppContext, config: unknown): Promise<PlanReport> {
  return services.forks.plan(config, caller);
}

/** `config` is a ForkConfig from outside. The fork's plan decides whether it needs the token. */
export function startFork({ services, caller }: AppContext, config: unknown): Promise<DebugRun> {
  return services.forks.start(config, caller);
}

/** Gives the fork once it has ended. */
export async function cancelFork(context: AppContext, runId: string): Promise<DebugRun> {
  requireToken(context.caller, 'Cancelling a fork');
  await context.services.forks.cancel(runId);
  return requireRun(context, runId, 'runId');
}
