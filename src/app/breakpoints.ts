import type { BreakpointService, Pause } from '../breakpoints/service.ts';
import type { Basis } from '../model/basis.ts';
import type { Breakpoint } from '../model/breakpoint.ts';
import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import { matchesPattern } from '../model/patterns.ts';
import type { DebugRun } from '../model/run.ts';
import { requireToken } from './caller.ts';
import type { ReadContext } from './loaders.ts';
import type { AppContext } from './services.ts';

/** The breakpoints and pauses, to be read or followed. */
export function readBreakpoints({
  services,
  caller,
}: AppContext): Pick<BreakpointService, 'breakpoints' | 'pauses' | 'revision' | 'onChange'> {
  requireToken(caller, 'Reading breakpoints and pauses');
  return services.breakpoints;
}

export function setBreakpoint({ services, caller }: AppContext, input: unknown): Promise<Breakpoint> {
  requireToken(caller, 'Setting a breakpoint');
  return services.breakpoints.set(input);
}

/** A tool that no run has called may be misspelt, and the breakpoint would then never stop it. */
export async function warningAbout({ services, gone }: AppContext, { tool }: Breakpoint): Promise<string | undefined> {
  if (tool === undefined) return undefined;
  const reader = await services.store.current();
  const isKnown = tool.includes('*')
    ? (await reader.stats({}, gone)).tools.some(({ name }) => matchesPattern(tool, name))
    : (await reader.count([{ tool }], gone))[0] !== 0;
  return isKnown ? undefined : `No recorded run has called "${tool}". Check its spelling.`;
}

export function removeBreakpoint({ services, caller }: AppContext, id: string): void {
  requireToken(caller, 'Removing a breakpoint');
  services.breakpoints.remove(id);
}

export function resume({ services, caller }: AppContext, pauseId: string, resolution: unknown): Promise<void> {
  requireToken(caller, 'Resuming a run');
  return services.breakpoints.resume(pauseId, resolution);
}

/** A pause is announced at once, so each of these first waits for the run's last steps to be written. */
export async function pausedRun({ services, loaders }: ReadContext, { runId }: Pause): Promise<DebugRun | undefined> {
  await services.store.current();
  return loaders.run(runId);
}

export async function pausedAt({ services }: AppContext, { runId }: Pause): Promise<CheckpointHeader | undefined> {
  const [headers] = await (await services.store.current()).headers([runId]);
  return headers?.at(-1);
}

export async function contextAtPause(context: AppContext, pause: Pause): Promise<ContextRef | undefined> {
  return pause.context ?? (await pausedAt(context, pause))?.context;
}

/** What a call that has no result is doing. While one call is held, the others of the same model output wait too. */
export function basisOfOpenCall(
  { services }: AppContext,
  run: DebugRun,
  { isAbandoned }: { isAbandoned?: boolean },
): Basis {
  if (isAbandoned || run.status !== 'running') return 'unanswered';
  return services.breakpoints.pauses.some(({ runId }) => runId === run.runId) ? 'held' : 'running';
}
