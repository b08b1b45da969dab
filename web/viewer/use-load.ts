import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from './api.ts';
import { changes } from './session.ts';

export interface Loaded<Data> {
  data?: Data;
  error?: string;
  /** `data` and `error` are still those of an earlier key. */
  stale: boolean;
}

interface Options {
  /** Whether a change to this run calls for loading again. A mended connection always does. */
  watch?(runId: string): boolean;
  /** The least time between two loads. */
  pauseMs?: number;
  /** For a costly load: the pause is at least this many times as long as the load took. */
  restFactor?: number;
  pollMs?: number;
}

export const everyRun = (): boolean => true;

/** Loads whenever `key` changes, and again on changes in the store: one load at a time, however fast those come. */
export function useLoad<Data>(
  key: unknown,
  load: (signal: AbortSignal, previous: Data | undefined) => Promise<Data>,
  { watch, pauseMs = 200, restFactor = 0, pollMs }: Options = {},
): Loaded<Data> {
  const id = JSON.stringify(key);
  const [state, setState] = useState<{ id?: string; data?: Data; error?: string }>({});
  const loadNow = useEffectEvent(load);
  const concerns = useEffectEvent((runId?: string) => runId === undefined || watch?.(runId));

  useEffect(() => {
    const left = new AbortController();
    let data: Data | undefined;
    let busy = false;
    let wanted = false;
    const refresh = async (): Promise<void> => {
      wanted = true;
      if (busy) return;
      busy = true;
      while (wanted && !left.signal.aborted) {
        wanted = false;
        const began = performance.now();
        let error: string | undefined;
        try {
          data = await loadNow(left.signal, data);
        } catch (failure) {
          error = messageOf(failure);
        }
        if (!left.signal.aborted) setState({ id, data, error });
        const restMs = Math.max(pauseMs, restFactor * (performance.now() - began));
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      busy = false;
    };
    void refresh();
    const timer = pollMs === undefined ? undefined : setInterval(refresh, pollMs);
    const unsubscribe = changes.subscribe(() => concerns(changes.get().runId) && void refresh());
    return () => {
      left.abort();
      clearInterval(timer);
      unsubscribe();
    };
  }, [id, pauseMs, restFactor, pollMs]);

  return { data: state.data, error: state.error, stale: state.id !== id };
}
