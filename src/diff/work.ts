import { createPacer } from '../util/pacer.ts';

/** A computation that yields wherever it can be paused, so that one algorithm serves both kinds of caller. */
export type Work<T> = Generator<void, T, void>;

export function finishNow<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export async function finishInSlices<T>(work: Work<T>, signal?: AbortSignal): Promise<T> {
  const pace = createPacer();
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    const pause = pace();
    if (!pause) continue;
    await pause;
    signal?.throwIfAborted();
  }
}
