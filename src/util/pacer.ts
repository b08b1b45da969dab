import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;

/** Long work shares its event loop with recording. Await the returned function often: it yields after each slice. */
export function createPacer(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < sliceEnd) return undefined;
    return setImmediate().then(() => {
      sliceEnd = performance.now() + SLICE_MS;
    });
  };
}
