import { type MouseEvent, useRef, useState } from 'react';

/** The second click of a double click. It may fall on a button that has only just moved under the pointer. */
export const isRepeatClick = (event: MouseEvent): boolean => event.detail > 1;

/** Runs one piece of work at a time: what is asked for while one is under way is dropped. */
export function useAction(onFailure: (error: unknown) => void): [run: (work: () => unknown) => void, isBusy: boolean] {
  // State alone would let two events of one frame through.
  const busy = useRef(false);
  const [isBusy, setBusy] = useState(false);
  const run = async (work: () => unknown): Promise<void> => {
    if (busy.current) return;
    busy.current = true;
    setBusy(true);
    try {
      await work();
    } catch (error) {
      onFailure(error);
    }
    busy.current = false;
    setBusy(false);
  };
  return [run, isBusy];
}
