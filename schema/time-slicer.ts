/** Each piece of work brings more in its wake, which no clock here can see, so their number is bounded too. */
const MOST_RESUMED_PER_SLICE = 500;

/** Spreads one request's work over turns of the event loop, so that steps are written and others answered meanwhile. */
export class TimeSlicer {
  readonly #sliceMs: number;
  #waiting: (() => void)[] = [];
  #sliceEnd: number | undefined;

  constructor(sliceMs: number) {
    this.#sliceMs = sliceMs;
  }

  /** Does the work at once while the slice lasts, and otherwise in a later one. */
  run<T>(work: () => T | Promise<T>): T | Promise<T> {
    if (this.#hasTime()) return work();
    return new Promise((resolve) => this.#waiting.push(() => resolve(Promise.try(work))));
  }

  #hasTime(): boolean {
    const now = performance.now();
    if (this.#sliceEnd === undefined) {
      this.#sliceEnd = now + this.#sliceMs;
      setImmediate(() => this.#nextSlice());
    }
    return now <= this.#sliceEnd;
  }

  #nextSlice(): void {
    this.#sliceEnd = undefined;
    const most = Math.min(this.#waiting.length, MOST_RESUMED_PER_SLICE);
    let resumed = 0;
    while (resumed < most && this.#hasTime()) this.#waiting[resumed++]?.();
    this.#waiting.splice(0, resumed);
  }
}
