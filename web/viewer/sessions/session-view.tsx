import { type ReactNode, useState } from 'react';
import { SessionTurnsDocument, type TurnFragment } from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { compact, count, dollars, titleOf } from '../format.ts';
import { useKeys, useNow, useTitle } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { go, runLink, SESSIONS_LINK } from '../route.ts';
import { GraphiqlLink, TextButton } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { PageHead } from '../ui/page-head.tsx';
import { TokenShares } from '../ui/shares.tsx';
import { Turn } from './turns.tsx';

const PAGES_AT_ONCE = 4;

async function loadPage(id: string, after: string | null, signal: AbortSignal) {
  const { node } = await request(SessionTurnsDocument, { id, after }, signal);
  if (node?.__typename !== 'Session') throw new Error('There is no such session. Its runs may have been deleted.');
  return node;
}

/** A column for each turn, as high as its context grew. */
function ContextChart({ turns }: { turns: readonly TurnFragment[] }): ReactNode {
  const most = turns.reduce((largest, { contextTokens }) => Math.max(largest, contextTokens ?? 0), 0);
  const hasCompactions = turns.some(({ compactions }) => compactions.length > 0);
  const note = `Up to ${compact(most)} tokens${hasCompactions ? '; amber: compacted' : ''}`;
  return (
    <Section title="Context size by turn" aside={<span className="faint">{note}</span>}>
      <div className="columns">
        {turns.map(({ id, contextTokens, compactions }, at) => {
          const label = `Turn ${at + 1}: ${compact(contextTokens ?? 0)} tokens${compactions.length > 0 ? ', compacted' : ''}`;
          return (
            <a
              key={id}
              href={runLink(id)}
              title={label}
              aria-label={label}
              tabIndex={-1}
              className={compactions.length > 0 ? 'compacted' : undefined}
            >
              <i style={{ height: `${(100 * (contextTokens ?? 0)) / (most || 1)}%` }} />
            </a>
          );
        })}
      </div>
    </Section>
  );
}

export function SessionView({ id }: { id: string }): ReactNode {
  const [limit, setLimit] = useState(PAGES_AT_ONCE);
  const { data, error } = useLoaded(
    ['turns', id, limit],
    (signal) =>
      readPages(
        (after) => loadPage(id, after, signal),
        (session) => session.turns,
        { limit },
      ),
    { watch: everyRun, pauseMs: 1000, restFactor: 5 },
  );
  const now = useNow(30_000);
  useTitle(data?.last.key ?? 'Session');
  useKeys({ Escape: () => go(SESSIONS_LINK) });
  if (!data) return <Pending error={error} />;
  const { key, mode, usage, turns, firstTurn } = data.last;
  const meta = (
    <>
      <span>{count(turns.totalCount, 'turn')}</span>
      <span>{compact(usage.total)} tokens</span>
      {usage.cost ? <span>{dollars(usage.cost)}</span> : null}
      {mode === 'IMPORT' && <span>Imported</span>}
      {firstTurn?.spawnedBy && <a href={runLink(firstTurn.spawnedBy.id)}>Spawned by: {titleOf(firstTurn.spawnedBy)}</a>}
    </>
  );
  return (
    <>
      <PageHead crumb={{ href: SESSIONS_LINK, label: 'Sessions' }} title={key} meta={meta}>
        <GraphiqlLink document={SessionTurnsDocument} variables={{ id }} />
      </PageHead>
      <div className="sheet">
        <div className="cards">
          <ContextChart turns={data.nodes} />
          <Section title="Tokens">
            <TokenShares usage={usage} />
          </Section>
        </div>
        <div className="row head turn-columns">
          <span className="number">#</span>
          <span>Turn</span>
          <span className="number">Context</span>
          <span className="number wide">Cache reads</span>
          <span className="number wide">Cache writes</span>
          <span className="number wide">Tokens</span>
          <span className="number wide">Started</span>
        </div>
        <ol aria-label="Turns">
          {data.nodes.map((turn, at) => (
            <Turn key={turn.id} turn={turn} number={at + 1} depth={0} now={now} />
          ))}
        </ol>
        {data.hasMore && <TextButton onClick={() => setLimit(limit + PAGES_AT_ONCE)}>Show later turns</TextButton>}
      </div>
    </>
  );
}
