import {
  CallBasesDocument,
  type MomentFragment,
  type RunFactsFragment,
  TimelineDocument,
} from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { type Loaded, useLoaded } from '../queries.ts';
import { wholeRunId } from '../run-ids.ts';

export interface Timeline {
  run: RunFactsFragment;
  moments: MomentFragment[];
  endCursor: string | null;
}

const MAX_OPEN_CALLS = 100;
const NO_CHECKPOINTS = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

/** A call is held and released with no new checkpoint, so the basis of each open one is read again. */
async function withOpenCalls(moments: MomentFragment[], signal: AbortSignal): Promise<MomentFragment[]> {
  const isOpen = ({ toolCall }: MomentFragment): boolean => toolCall?.basis === 'RUNNING' || toolCall?.basis === 'HELD';
  const ids = moments.filter(isOpen).flatMap(({ toolCall }) => toolCall?.id ?? []);
  if (ids.length === 0) return moments;
  const { nodes } = await request(CallBasesDocument, { ids: ids.slice(-MAX_OPEN_CALLS) }, signal);
  const bases = new Map(nodes.flatMap((node) => (node?.__typename === 'ToolCall' ? [[node.id, node.basis]] : [])));
  return moments.map((moment) => {
    const basis = bases.get(moment.toolCall?.id ?? '');
    return basis && moment.toolCall ? { ...moment, toolCall: { ...moment.toolCall, basis } } : moment;
  });
}

/** A run and its checkpoints, or null once it is deleted. While it runs, only the new ones are read. */
export function useTimeline(id: string, onShortId: (wholeId: string) => void): Loaded<Timeline | null> {
  const load = async (signal: AbortSignal, previous: Timeline | null | undefined): Promise<Timeline | null> => {
    const known = previous?.run.status === 'RUNNING' ? previous : undefined;
    const { last, nodes, endCursor } = await readPages(
      async (after) => (await request(TimelineDocument, { id, after }, signal)).run,
      (run) => run?.checkpoints ?? NO_CHECKPOINTS,
      { after: known?.endCursor },
    );
    if (!last) {
      if (previous === undefined) onShortId(await wholeRunId(id, signal));
      return null;
    }
    // Whether a checkpoint can be forked may depend on what followed it, so a run that has ended is read afresh.
    if (known && last.status !== 'RUNNING') return load(signal, null);
    return { run: last, moments: [...(await withOpenCalls(known?.moments ?? [], signal)), ...nodes], endCursor };
  };
  return useLoaded<Timeline | null>(['timeline', id], load, { watch: (runId) => runId === id });
}
