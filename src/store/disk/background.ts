import { UserError } from '../../model/errors.ts';
import { nextSlice, sliceIsOver } from './time-slices.ts';

/** Await it between steps: it yields once a slice is used up, and throws once the store is closing. */
export type Pause = () => Promise<void> | undefined;

/** Long jobs that run one at a time, and give up at once when the store closes. */
export class Background {
  stopped = false;
  #last: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #dueBy = 0;

  run<T>(job: (pause: Pause) => Promise<T>): Promise<T> {
    const result = this.#last.then(() => {
      this.#check();
      return job(this.pauser());
    });
    this.#last = result.catch(() => {});
    return result;
  }

  /**
   * Calls `start` after a while. Asking again puts a call that is due off, up to `longestMs` from the first asking.
   * It does not keep the process alive.
   */
  later(delayMs: number, start: () => void, longestMs = 0): void {
    if (this.stopped) return;
    if (this.#timer) {
      if (performance.now() + delayMs <= this.#dueBy) this.#timer.refresh();
      return;
    }
    this.#dueBy = performance.now() + longestMs;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      start();
    }, delayMs).unref();
  }

  pauser(signal?: AbortSignal): Pause {
    const check = (): void => {
      this.#check();
      signal?.throwIfAborted();
    };
    const wait = async (): Promise<void> => {
      while (sliceIsOver()) await nextSlice();
      check();
    };
    return () => {
      check();
      return sliceIsOver() ? wait() : undefined;
    };
  }

  #check(): void {
    if (this.stopped) throw new UserError('UNAVAILABLE', 'The store is closed.');
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.#timer);
    await this.#last;
  }
}
