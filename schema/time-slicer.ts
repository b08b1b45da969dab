/** Each piece of work brings more in its wake, which the clock sees too late, so a slice's weight is bounded too. */
const WEIGHT_PER_SLICE = 1000;

/** Spreads one request's work over turns of the event loop, so that steps are written and others answered meanwhile. */
export class TimeSlicer {
  readonly #sliceMs: number;
  readonly #gone: AbortSignal;
  #waiting: { resume(): void; weight: number }[] = [];
  #sliceEnd: number | undefined;
  #weight = 0;

  constructor(sliceMs: number, gone: AbortSignal) {
    this.#sliceMs = sliceMs;
    this.#gone = gone;
  }

  /**
   * Does the work at once while the slice lasts, and otherwise in a later one. `weight` is the number of items that
   * it sets going. Once the caller has gone, work is dropped and its promise never settles: to fail each of many
   * thousand fields would cost more than to answer them.
   */
  run<T>(work: () => T | Promise<T>, weight = 0): T | Promise<T> {
    if (this.#gone.aborted) return new Promise(() => {});
    if (this.#admits(weight)) return work();
    return new Promise((resolve) => this.#waiting.push({ resume: () => resolve(Promise.try(work)), weight }));
  }

  #admits(weight: number): boolean {
    const now = performance.now();
    if (this.#sliceEnd === undefined) {
      this.#sliceEnd = now + this.#sliceMs;
      this.#weight = 0;
      setImmediate(() => this.#nextSlice());
    }
    if (now > this.#sliceEnd || (weight > 0 && this.#weight >= WEIGHT_PER_SLICE)) return false;
    this.#weight += weight;
    return true;
  }

  #nextSlice(): void {
    this.#sliceEnd = undefined;
    if (this.#gone.aborted) this.#waiting = [];
    let resumed = 0;
    for (const { resume, weight } of this.#waiting) {
      if (!this.#admits(Math.max(1, weight))) break;
      resume();
      resumed += 1;
    }
    this.#waiting.splice(0, resumed);
  }
}
