/** The places in which the trials of all experiments run, first come first served. Single forks have their own. */
export class TrialQueue {
  readonly size: number;
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(size: number) {
    this.size = size;
    this.#free = size;
  }

  /** Resolves to true with a place, which must be given back by `leave`, or to false once the signal aborts. */
  async enter(signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#free > 0) {
      this.#free -= 1;
      return true;
    }
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const admit = (): void => resolve(true);
    const giveUp = (): void => {
      if (this.#waiting.delete(admit)) resolve(false);
    };
    this.#waiting.add(admit);
    signal.addEventListener('abort', giveUp);
    return promise.finally(() => signal.removeEventListener('abort', giveUp));
  }

  leave(): void {
    const [admit] = this.#waiting;
    if (admit) {
      this.#waiting.delete(admit);
      admit();
    } else {
      this.#free += 1;
    }
  }
}
