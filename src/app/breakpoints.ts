import type { BreakpointService } from '../breakpoints/service.ts';
import type { Breakpoint } from '../model/breakpoint.ts';
import { requireToken } from './caller.ts';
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

export function removeBreakpoint({ services, caller }: AppContext, id: string): void {
  requireToken(caller, 'Removing a breakpoint');
  services.breakpoints.remove(id);
}

export function resume({ services, caller }: AppContext, pauseId: string, resolution: unknown): Promise<void> {
  requireToken(caller, 'Resuming a run');
  return services.breakpoints.resume(pauseId, resolution);
}
