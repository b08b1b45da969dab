import { ForkStop } from '../stop.ts';

export const DEFAULT_TIMEOUT_MS = 10 * 60 * 1000;

/** Aborts a fork's signal when the fork is stopped or its time is up. The time stands still during a pause. */
export class Lifetime {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #timeUp: ForkStop;
  #leftMs: number;
  #startedAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs = DEFAULT_TIMEOUT_MS) {
    this.#leftMs = limitMs;
    this.#timeUp = new ForkStop('aborted', 'time_limit', `The fork reached its time limit of ${limitMs} ms.`);
    this.#startTimer();
  }

  get leftMs(): number {
    return this.#leftMs - (performance.now() - this.#startedAt);
  }

  /** With no reason, the fork has ended by itself. */
  stop(reason?: ForkStop): void {
    clearTimeout(this.#timer);
    this.#controller.abort(reason);
  }

  async whilePaused<T>(pause: Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    this.#leftMs = this.leftMs;
    try {
      return await pause;
    } finally {
      if (!this.signal.aborted) this.#startTimer();
    }
  }

  #startTimer(): void {
    this.#startedAt = performance.now();
    this.#timer = setTimeout(() => this.stop(this.#timeUp), Math.max(0, this.#leftMs)).unref();
  }
}
