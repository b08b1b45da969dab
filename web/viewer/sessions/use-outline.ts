import { useMemo, useState } from 'react';
import {
  FiguresOfTurnsDocument,
  SessionFactsDocument,
  type SessionFactsQuery,
  SessionOutlineDocument,
  type TurnFiguresFragment,
  type TurnOutlineFragment,
} from '../../generated/graphql.ts';
import { nodeOf, readNodes, readPages, request } from '../api.ts';
import { everyRun, type Loaded, useLoaded } from '../queries.ts';
import { type Figures, type Listed, numbered } from './outline.ts';

type Session = Extract<SessionFactsQuery['node'], { __typename: 'Session' }>;

const FIGURES_AT_ONCE = 200;
const NO_TURNS: TurnOutlineFragment[] = [];

async function loadSession(
  id: string,
  signal: AbortSignal,
): Promise<{ session: Session; turns: TurnOutlineFragment[] }> {
  const missing = 'There is no such session. Its runs may have been deleted.';
  const [facts, { nodes }] = await Promise.all([
    request(SessionFactsDocument, { id }, signal),
    readPages(
      async (after) => nodeOf(await request(SessionOutlineDocument, { id, after }, signal), 'Session', missing),
      (session) => session.turns,
    ),
  ]);
  return { session: nodeOf(facts, 'Session', missing), turns: nodes };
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
  const { data, error } = useLoaded(['session', id], (signal) => loadSession(id, signal), {
    watch: everyRun,
    pauseMs: 1000,
    restFactor: 5,
  });
  const outline = data?.turns ?? NO_TURNS;
  const figures = useFigures(id, outline);
  const turns = useMemo(() => numbered(outline, figures.data), [outline, figures.data]);
  return { session: data?.session, turns, figures, error };
}
