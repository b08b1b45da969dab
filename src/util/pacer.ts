import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;
/** Each piece of work brings more in its wake, which the clock sees too late, so a slice's weight is bounded too. */
const WEIGHT_PER_SLICE = 1000;

/** Spreads work over turns of the event loop, so that steps are recorded and requests answered meanwhile. */
export class TimeSlicer {
  readonly #sliceMs: number;
  readonly #gone: AbortSignal | undefined;
  #waiting: { resume(): void; weight: number }[] = [];
  #sliceEnd: number | undefined;
  #weight = 0;
  #isResuming = false;

  /**
   * Once `gone` has aborted, work is dropped and its promise never settles: to fail each of many thousand pieces would
   * cost more than to do them.
   */
  constructor(sliceMs = SLICE_MS, gone?: AbortSignal) {
    this.#sliceMs = sliceMs;
    this.#gone = gone;
  }

  /** Does the work at once while the slice lasts, and otherwise in a later one. `weight` is the number of items that it sets going. */
  run<T>(work: () => T | Promise<T>, weight = 0): T | Promise<T> {
    if (this.#gone?.aborted) return new Promise(() => {});
    if (this.#admits(weight)) return work();
    return new Promise((resolve) => this.#waiting.push({ resume: () => resolve(Promise.try(work)), weight }));
  }

  /** Undefined while the slice lasts, and otherwise a promise of a turn in a later one. */
  wait(): Promise<void> | undefined {
    return this.#admits(0) ? undefined : new Promise((resume) => this.#waiting.push({ resume, weight: 0 }));
  }

  /** The same for one of many callers. Each gets its turn after the one before has taken a step, so a burst cannot overrun a slice. */
  takeTurn(): Promise<void> {
    const turn = new Promise<void>((resume) => this.#waiting.push({ resume, weight: 0 }));
    if (!this.#isResuming) queueMicrotask(() => this.#resume());
    return turn;
  }

  #admits(weight: number): boolean {
    const now = performance.now();
    if (this.#sliceEnd === undefined) {
      this.#sliceEnd = now + this.#sliceMs;
      this.#weight = 0;
      void setImmediate().then(() => this.#nextSlice());
    }
    if (now > this.#sliceEnd || (weight > 0 && this.#weight >= WEIGHT_PER_SLICE)) return false;
    this.#weight += weight;
    return true;
  }

  #nextSlice(): void {
    this.#sliceEnd = undefined;
    if (this.#gone?.aborted) this.#waiting = [];
    void this.#resume();
  }

  async #resume(): Promise<void> {
    if (this.#isResuming) return;
    this.#isResuming = true;
    let resumed = 0;
    for (const { resume, weight } of this.#waiting) {
      if (!this.#admits(Math.max(1, weight))) break;
      resumed += 1;
      // Whoever was waiting takes a step before the clock is read again.
      await resume();
    }
    this.#waiting.splice(0, resumed);
    this.#isResuming = false;
  }
}

/** Await the returned function often in long work. It yields after each slice. */
export function createPacer(): () => Promise<void> | undefined {
  const slicer = new TimeSlicer();
  return () => slicer.wait();
}
