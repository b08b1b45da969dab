import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;

let sliceEnd = 0;
let nextTurn: Promise<void> | undefined;

/**
 * All reads share one slice of each turn of the event loop, so that a thousand of them delay a write no more than one.
 * Use it as `while (sliceIsOver()) await nextSlice()`: those who wake after the slice is used up wait again.
 */
export const sliceIsOver = (): boolean => performance.now() >= sliceEnd;

export function nextSlice(): Promise<void> {
  nextTurn ??= setImmediate().then(() => {
    nextTurn = undefined;
    sliceEnd = performance.now() + SLICE_MS;
  });
  return nextTurn;
}
