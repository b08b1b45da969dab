import { type MomentFragment, type RunFactsFragment, TimelineDocument } from '../../generated/graphql.ts';
import { existing, readPages, request } from '../api.ts';
import { type Loaded, useLoad } from '../use-load.ts';

export interface Timeline {
  run: RunFactsFragment;
  moments: MomentFragment[];
  endCursor: string | null;
}

/** A run and its checkpoints. While it runs, only the new ones are read. */
export function useTimeline(id: string): Loaded<Timeline> {
  const load = async (signal: AbortSignal, previous: Timeline | undefined): Promise<Timeline> => {
    const known = previous?.run.status === 'RUNNING' ? previous : undefined;
    const { last, nodes, endCursor } = await readPages(
      async (after) => existing((await request(TimelineDocument, { id, after }, signal)).run, id),
      (run) => run.checkpoints,
      { after: known?.endCursor },
    );
    // Whether a checkpoint can be forked may depend on what followed it, so a run that has ended is read afresh.
    if (known && last.status !== 'RUNNING') return load(signal, undefined);
    return { run: last, moments: [...(known?.moments ?? []), ...nodes], endCursor };
  };
  return useLoad<Timeline>(id, load, { watch: (runId) => runId === id });
}
