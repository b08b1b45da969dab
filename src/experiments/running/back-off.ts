import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;

/** Pauses an experiment after a rate limit, twice as long each time, until a trial gets through. */
export class BackOff {
  #pauseMs = 0;
  #until = 0;

  get isActive(): boolean {
    return this.#pauseMs > 0;
  }

  /** Trials that were under way together meet the same limit, and count as one. */
  limited(): void {
    if (performance.now() < this.#until) return;
    this.#pauseMs = Math.min(MAX_PAUSE_MS, Math.max(FIRST_PAUSE_MS, 2 * this.#pauseMs));
    this.#until = performance.now() + this.#pauseMs;
  }

  gotThrough(): void {
    if (performance.now() >= this.#until) this.#pauseMs = 0;
  }

  /** Resolves early when the signal aborts. */
  async wait(signal: AbortSignal): Promise<void> {
    while (performance.now() < this.#until && !signal.aborted) {
      await sleep(this.#until - performance.now(), undefined, { signal }).catch(() => {});
    }
  }
}
