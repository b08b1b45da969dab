import type { ReactNode } from 'react';
import { SessionsDocument } from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { ago, compact, count, titleOf } from '../format.ts';
import { useNow, useRemembered, useTitle } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { SESSIONS_LINK, sessionLink } from '../route.ts';
import { useCursor } from '../runs/use-cursor.ts';
import { Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

export function SessionList(): ReactNode {
  const [limit, setLimit] = useRemembered(`pages ${SESSIONS_LINK}`, 1);
  const { data, error } = useLoaded(
    ['sessions', limit],
    (signal) =>
      readPages(
        (after) => request(SessionsDocument, { after }, signal),
        (answer) => answer.sessions,
        { limit },
      ),
    { watch: everyRun, pauseMs: 1000, restFactor: 5 },
  );
  const now = useNow(30_000);
  // A turn that arrives between two pages can put a session on both.
  const sessions = [...new Map(data?.nodes.map((session) => [session.id, session])).values()];
  const current = useCursor(
    SESSIONS_LINK,
    sessions.map(({ id }) => sessionLink(id)),
  );
  useTitle('Sessions');
  if (!data) return <Pending error={error} />;
  if (sessions.length === 0) return <Blank title="No sessions yet">A session appears here with its first turn.</Blank>;
  return (
    <>
      <div className="row head session-columns">
        <span>Session, and its latest turn</span>
        <span className="number">Turns</span>
        <span className="number wide">Cache reads</span>
        <span className="number wide">Cache writes</span>
        <span className="number wide">Tokens</span>
        <span className="number">Latest</span>
      </div>
      <VirtualList
        label="Sessions"
        items={sessions}
        rowHeight={38}
        keyOf={({ id }) => id}
        current={current}
        placeKey={SESSIONS_LINK}
        footer={data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show older sessions</TextButton>}
      >
        {({ id, key, mode, usage, turns, lastTurn }, index) => (
          <a className="row session-columns" href={sessionLink(id)} aria-current={index === current}>
            <span className="line">
              {lastTurn && <Status status={lastTurn.status} />}
              <span className="clip run-title">{key}</span>
              {mode === 'IMPORT' && <span className="tag">imported</span>}
              <span className="clip grow faint wide">{lastTurn && titleOf(lastTurn)}</span>
            </span>
            <span className="number">{turns.totalCount.toLocaleString('en')}</span>
            <span className="number wide">{compact(usage.cacheRead)}</span>
            <span className="number wide">{compact(usage.cacheWrite)}</span>
            <span className="number wide">{compact(usage.total)}</span>
            <span className="number">{lastTurn && ago(lastTurn.startedAt, now)}</span>
          </a>
        )}
      </VirtualList>
      <footer className="foot">{count(data.last.sessions.totalCount, 'session')}</footer>
    </>
  );
}
