import type { ReactNode } from 'react';
import { figure } from '../../../src/client/amounts.ts';
import {
  type SessionRowFragment,
  SessionsByIdDocument,
  SessionsDocument,
  SessionsHoldingDocument,
} from '../../generated/graphql.ts';
import { readNodes, readPages, request } from '../api.ts';
import { ago, compact, count, titleOf } from '../format.ts';
import { useNow, useRemembered, useSettled, useTitle } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { SESSIONS_LINK, sessionLink } from '../route.ts';
import { SearchBox, setParam } from '../runs/filter-bar.tsx';
import { useCursor } from '../runs/use-cursor.ts';
import { Status } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

const SESSIONS_AT_ONCE = 50;

interface Row extends SessionRowFragment {
  /** The latest turn that holds the text which was sought. */
  hit?: { turnId: string; snippet: string };
}

async function sessionsHolding(
  text: string,
  limit: number,
  signal: AbortSignal,
): Promise<{ nodes: Row[]; hasMore: boolean }> {
  const { nodes, hasMore } = await readPages(
    (after) => request(SessionsHoldingDocument, { text, after }, signal),
    (answer) => answer.search,
    { limit },
  );
  const hits = new Map<string, Row['hit']>();
  for (const { run, snippet, field } of nodes) {
    // A system prompt is found only where it was first used, which says nothing of that session.
    if (run.session && field !== 'SYSTEM_PROMPT' && !hits.has(run.session.id))
      hits.set(run.session.id, { turnId: run.id, snippet });
  }
  const found = await readNodes([...hits.keys()], 'Session', SESSIONS_AT_ONCE, (ids) =>
    request(SessionsByIdDocument, { ids }, signal),
  );
  return { nodes: found.map((session) => ({ ...session, hit: hits.get(session.id) })), hasMore };
}

/** With a text: the sessions that it names, and then those in which it was said. */
async function loadSessions(text: string, limit: number, signal: AbortSignal) {
  const filter = text ? { sessionLike: text } : undefined;
  const [named, holding] = await Promise.all([
    readPages(
      (after) => request(SessionsDocument, { filter, after }, signal),
      (answer) => answer.sessions,
      { limit },
    ),
    text ? sessionsHolding(text, limit, signal) : { nodes: [], hasMore: false },
  ]);
  // A turn that arrives between two pages can put a session on both.
  const rows: Row[] = [...new Map([...named.nodes, ...holding.nodes].map((row) => [row.id, row])).values()];
  return {
    rows,
    total: text ? rows.length : named.last.sessions.totalCount,
    hasMore: named.hasMore || holding.hasMore,
  };
}

const linkOf = ({ id, hit }: Row): string => sessionLink(id, hit?.turnId);

function Sessions({ text }: { text: string }): ReactNode {
  const listKey = `${SESSIONS_LINK} ${text}`;
  const [limit, setLimit] = useRemembered(`pages ${listKey}`, 1);
  const { data, error } = useLoaded(['sessions', text, limit], (signal) => loadSessions(text, limit, signal), {
    watch: everyRun,
    pauseMs: text ? 3000 : 1000,
    restFactor: 5,
  });
  const now = useNow(30_000);
  const current = useCursor(listKey, data?.rows.map(linkOf) ?? []);
  if (!data) return <Pending error={error} />;
  if (data.rows.length === 0 && text) return <Blank title={`No session holds “${text}”`} />;
  if (data.rows.length === 0) return <Blank title="No sessions yet">A session appears here with its first turn.</Blank>;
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
        items={data.rows}
        rowHeight={38}
        keyOf={({ id }) => id}
        current={current}
        placeKey={listKey}
        footer={data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show older sessions</TextButton>}
      >
        {({ id, key, mode, usage, turns, lastTurn, hit }, index) => (
          <a className="row session-columns" href={sessionLink(id, hit?.turnId)} aria-current={index === current}>
            <span className="line">
              {lastTurn && <Status status={lastTurn.status} />}
              <span className="clip run-title">{key}</span>
              {mode === 'IMPORT' && <span className="tag">imported</span>}
              <span className="clip grow faint wide">{hit?.snippet ?? (lastTurn && titleOf(lastTurn))}</span>
            </span>
            <span className="number">{figure(turns.totalCount)}</span>
            <span className="number wide">{compact(usage.cacheRead)}</span>
            <span className="number wide">{compact(usage.cacheWrite)}</span>
            <span className="number wide">{compact(usage.total)}</span>
            <span className="number">{lastTurn && ago(lastTurn.startedAt, now)}</span>
          </a>
        )}
      </VirtualList>
      <footer className="foot">{count(data.total, 'session')}</footer>
    </>
  );
}

export function SessionList({ params }: { params: URLSearchParams }): ReactNode {
  const typed = params.get('q') ?? '';
  const text = useSettled(typed.trim());
  useTitle('Sessions');
  return (
    <>
      <div className="toolbar">
        <SearchBox
          hint="Search messages, keys and ids"
          value={typed}
          onChange={(next) => setParam(SESSIONS_LINK, params, 'q', next)}
        />
      </div>
      <Sessions key={text} text={text} />
    </>
  );
}
