import { useMemo, useState } from 'react';
import {
  FiguresOfTurnsDocument,
  SessionOutlineDocument,
  type SessionOutlineQuery,
  type TurnFiguresFragment,
  type TurnOutlineFragment,
} from '../../generated/graphql.ts';
import { readNodes, readPages, request } from '../api.ts';
import { everyRun, type Loaded, useLoaded } from '../queries.ts';
import { type Figures, type Listed, numbered } from './outline.ts';

type Session = Extract<SessionOutlineQuery['node'], { __typename: 'Session' }>;

const FIGURES_AT_ONCE = 200;
const NO_TURNS: TurnOutlineFragment[] = [];

async function readPage(id: string, after: string | null, signal: AbortSignal): Promise<Session> {
  const { node } = await request(SessionOutlineDocument, { id, after }, signal);
  if (node?.__typename !== 'Session') throw new Error('There is no such session. Its runs may have been deleted.');
  return node;
}

/** These take reading each turn's steps, so they come after the rest, and only once for a turn that has ended. */
function useFigures(id: string, turns: readonly TurnOutlineFragment[]): Loaded<Figures | null> {
  const [known] = useState(() => new Map<string, TurnFiguresFragment>());
  const load = async (signal: AbortSignal): Promise<Figures | null> => {
    const wanted = turns.map((turn) => turn.id).filter((each) => (known.get(each)?.status ?? 'RUNNING') === 'RUNNING');
    // Each batch is kept as it comes, since a new turn starts the load again.
    for (let from = 0; from < wanted.length; from += FIGURES_AT_ONCE) {
      const batch = wanted.slice(from, from + FIGURES_AT_ONCE);
      const read = await readNodes(batch, 'DebugRun', FIGURES_AT_ONCE, (ids) =>
        request(FiguresOfTurnsDocument, { ids }, signal),
      );
      for (const figures of read) known.set(figures.id, figures);
    }
    return turns.length > 0 ? new Map(known) : null;
  };
  const running = turns.filter(({ status }) => status === 'RUNNING').length;
  return useLoaded(['turn figures', id], load, { version: [turns.length, turns.at(-1)?.id, running] });
}

/** A session with all its turns, but none of their words. */
export function useOutline(id: string): {
  session?: Session;
  turns: Listed[];
  figures: Loaded<Figures | null>;
  error?: string;
} {
  const { data, error } = useLoaded(
    ['session', id],
    (signal) =>
      readPages(
        (after) => readPage(id, after, signal),
        (session) => session.turns,
      ),
    { watch: everyRun, pauseMs: 1000, restFactor: 5 },
  );
  const outline = data?.nodes ?? NO_TURNS;
  const figures = useFigures(id, outline);
  const turns = useMemo(() => numbered(outline, figures.data), [outline, figures.data]);
  return { session: data?.last, turns, figures, error };
}
