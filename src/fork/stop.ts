import type { ForkEndReason, RunStatus } from '../model/run.ts';

export interface ForkOutcome {
  status: Exclude<RunStatus, 'running'>;
  reason: ForkEndReason;
  error?: string;
}

/** Thrown, or given as an abort's reason, to end a fork early. */
export class ForkStop extends Error {
  readonly outcome: ForkOutcome;

  constructor(status: ForkOutcome['status'], reason: ForkOutcome['reason'], message: string) {
    super(message);
    this.outcome = { status, reason, error: message };
  }
}

/** A host that ignores the signal must not keep the fork from ending. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
