import PQueue from 'p-queue';
import { UserError } from '../../model/errors.ts';
import { TimeSlicer } from '../../util/pacer.ts';

/** All reads and background jobs share one slice of each turn, so that a thousand delay a write no more than one. */
const slicer = new TimeSlicer();

export const paceReading = (): Promise<void> => slicer.takeTurn();

/** Await it between steps: it yields once a slice is used up, and throws once the store is closing. */
export type Pause = () => Promise<void> | undefined;

/** Long jobs that run one at a time, and give up at once when the store closes. */
export class Background {
  stopped = false;
  readonly #jobs = new PQueue({ concurrency: 1 });
  #timer: NodeJS.Timeout | undefined;
  #dueBy = 0;

  run<T>(job: (pause: Pause) => Promise<T>): Promise<T> {
    return this.#jobs.add(async () => {
      await paceReading();
      this.#check();
      return job(this.pauser());
    });
  }

  /**
   * Calls `start` after a while. Asking again puts a call that is due off, up to `maxDelayMs` from the first asking.
   * It does not keep the process alive.
   */
  later(delayMs: number, start: () => void, maxDelayMs = 0): void {
    if (this.stopped) return;
    if (this.#timer) {
      if (performance.now() + delayMs <= this.#dueBy) this.#timer.refresh();
      return;
    }
    this.#dueBy = performance.now() + maxDelayMs;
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
    return () => {
      check();
      return slicer.wait()?.then(check);
    };
  }

  #check(): void {
    if (this.stopped) throw new UserError('UNAVAILABLE', 'The store is closed.');
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.#timer);
    await this.#jobs.onIdle();
  }
}
