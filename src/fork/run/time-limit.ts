/** A timer that can stand still. */
export class TimeLimit {
  readonly #onTimeUp: () => void;
  #leftMs: number;
  #startedAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, onTimeUp: () => void) {
    this.#leftMs = limitMs;
    this.#onTimeUp = onTimeUp;
    this.#start();
  }

  get leftMs(): number {
    return this.#leftMs - (performance.now() - this.#startedAt);
  }

  async suspendedFor<T>(wait: Promise<T>): Promise<T> {
    this.stop();
    try {
      return await wait;
    } finally {
      this.#start();
    }
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#startedAt;
  }

  #start(): void {
    this.#startedAt = performance.now();
    this.#timer = setTimeout(this.#onTimeUp, Math.max(0, this.#leftMs)).unref();
  }
}
