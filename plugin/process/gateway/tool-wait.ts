import type { Channel } from './channel.ts';

const REMEMBERED_RUNS = 1000;

/**
 * Holds a live run's tool call back, briefly, for two reasons. The tool may kill the gateway, so the steps before it
 * must have left. And it may change files, so the scan of the workspace that began with the model's call should be over.
 */
export class ToolWait {
  readonly #limitMs: number;
  /** For each run, how many events the process must have handled before it is known whether a scan is under way. */
  readonly #due = new Map<string, number>();
  readonly #waiters = new Set<() => void>();
  /** False from a wait that ran out until the process reports again, so one that hangs costs a single wait. */
  #responsive = false;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  modelCalled(runId: string, eventCount: number): void {
    this.#due.delete(runId);
    this.#due.set(runId, eventCount);
    const [oldest = ''] = this.#due.keys();
    if (this.#due.size > REMEMBERED_RUNS) this.#due.delete(oldest);
  }

  /** Undefined where there is nothing to wait for. Never rejects. */
  wait(runId: string, channel: Channel): Promise<undefined> | undefined {
    const isClear = (): boolean => {
      if (!this.#responsive) return true;
      const due = this.#due.get(runId);
      const { handled, scanning } = channel.progress;
      return channel.unwritten === 0 && (due === undefined || (handled >= due && !scanning.includes(runId)));
    };
    if (isClear()) return undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        const due = this.#due.get(runId) ?? 0;
        if (channel.unwritten > 0 || channel.progress.handled < due) this.#responsive = false;
        // The other calls of the same output do not wait for the same scan again.
        this.#due.delete(runId);
        this.#check();
      }, this.#limitMs);
      const waiter = (): void => {
        if (!isClear()) return;
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        resolve(undefined);
      };
      this.#waiters.add(waiter);
    });
  }

  changed(reported: boolean): void {
    if (reported) this.#responsive = true;
    this.#check();
  }

  /** For when the process has ended. */
  reset(): void {
    this.#responsive = false;
    this.#due.clear();
    this.#check();
  }

  #check(): void {
    for (const waiter of this.#waiters) waiter();
  }
}
